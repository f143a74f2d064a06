// Tokens, leases, logins and sign-ins, through whichever node a request comes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Guarded } from '../e2e/servers/guarded.js';
import { ScriptedHttp } from '../e2e/servers/scripted-http.js';
import { Browser } from '../e2e/support/browser.js';
import { failureOf } from '../e2e/support/clients.js';
import { GrantingProvider, toolsOf, User } from '../e2e/support/logins.js';
import { isAlive } from '../e2e/support/processes.js';
import { remote, scripted } from '../e2e/support/servers.js';
import { Session, tokenFor } from '../e2e/support/team.js';
import { until } from '../e2e/support/wait.js';
import { via } from './support/balancer.js';
import { Cluster } from './support/cluster.js';

const [code, refresh] = ['authorization_code', 'refresh_token'];
const profiles = {
  crew: { role: 'viewer' },
  registrar: { register: ['team-*'], private_addresses: true },
};

test('tokens and leases', async (t) => {
  const cluster = await Cluster.form(t);
  const { box, members } = cluster;
  const [a, b, c] = members;
  await cluster.import({ each: scripted(box, 'each') }, { profiles });
  const allAnswer = (status, token) =>
    Promise.all(members.map((member) => member.answersWith(status, token)));

  await t.test("each node's owner is the owner at all", async () => {
    assert.equal(new Set(members.map(({ node }) => node.token)).size, 3);
    for (const { token } of members.map(({ node }) => node)) {
      await allAnswer(200, token);
      for (const { node } of members)
        assert.equal((await node.http('GET', '/api/me', { token })).json.principal, 'owner');
    }
    await allAnswer(401, 'guessed');
  });

  await t.test('a revocation at one node ends the streams and children at others', async () => {
    const token = await tokenFor(a.node, 'crew');
    await allAnswer(200, token);
    const stream = await (await Session.open(b.node, token)).stream();
    const pid = await a.pidOf('each', { token });
    assert.equal(await b.pidOf('each', { token }), pid);
    await c.run(['token', 'revoke', 'crew']);
    await allAnswer(401, token);
    await until('the stream and the child end', () => stream.hasEnded && !isAlive(pid));
  });

  await t.test('a changed profile holds at all nodes', async () => {
    const token = await tokenFor(b.node, 'cook', { profile: 'crew' });
    await allAnswer(200, token);
    for (const member of members) await member.pidOf('each', { token });
    const narrowed = { ...profiles, crew: { deny: ['each__whoami'] } };
    await cluster.import({ each: scripted(box, 'each') }, { profiles: narrowed });
    for (const { name, node } of members)
      await until(`${name} denies the tool`, async () => {
        const { json } = await node.mcp('tools/call', { name: 'each__whoami', token });
        return json.error?.code === -32602;
      });
  });

  await t.test(
    'a lease that is renewed at any one node holds at all, and then lapses',
    async () => {
      const { url } = await remote(box, new ScriptedHttp().handler);
      const token = await tokenFor(a.node, 'registrar');
      await allAnswer(200, token);
      const put = async ({ node }, name) => {
        const options = { token, body: { url, lease_s: 3 } };
        return (await node.http('PUT', `/api/registrations/${name}`, options)).status;
      };
      const isNowhere = async (id) =>
        (await Promise.all(members.map(({ node }) => node.server(id)))).every((one) => !one);
      assert.equal(await put(a, 'team-kept'), 201);
      // The later lease would lapse later, were the first not renewed.
      for (const renewer of [b, c]) {
        assert.equal(await put(renewer, 'team-left'), 201);
        await until('the other lapses', async () => {
          assert.equal(await put(renewer, 'team-kept'), 200);
          return isNowhere('team-left');
        });
      }
      await until('it lapses too', () => isNowhere('team-kept'));
    },
  );
});

test('logins and sign-ins', async (t) => {
  const cluster = await Cluster.form(t);
  const { box, members } = cluster;
  const [a, b, c] = members;
  const front = await cluster.balance();
  const { origin } = front.node;
  const provider = await new GrantingProvider().start(front);
  const wiki = await new Guarded().start(box, provider);
  await cluster.import({ wiki: { url: wiki.url } }, { profiles });
  const [cook, mate] = [await User.create(front, 'cook'), await User.create(front, 'mate')];
  for (const member of members) await member.answersWith(200, mate.token);
  const at = (member, { name, token }) => new User(member, name, token);
  const linkAt = async (member, user) =>
    failureOf(await at(member, user).call('wiki__whoami')).login_url;
  const allList = (user, tools) =>
    Promise.all(
      members.map((member) =>
        until(
          `${member.name} lists ${tools}`,
          async () => String(await at(member, user).toolNames()) === String(tools),
        ),
      ),
    );
  const callEverywhere = (user, times = 1) =>
    Promise.all(
      members.flatMap((member) =>
        Array.from({ length: times }, () => at(member, user).text('wiki__whoami')),
      ),
    );
  const ask = (member, method, path, headers, body) =>
    front.node.http(method, path, { token: null, body, headers: { ...via(member), ...headers } });

  async function signIn(member, body) {
    const { status, headers, json } = await ask(member, 'POST', '/sign-in', { origin }, body);
    assert.equal(status, 200, json.message);
    return { cookie: headers['set-cookie'][0].split(';')[0], authorization: `Browser ${json.key}` };
  }

  await t.test("one node's link is opened at a second, and finished at a third", async () => {
    const link = await linkAt(a, cook);
    assert.ok(link.startsWith(`${origin}/login/`), link);
    assert.equal((await cook.browser.visit(link, undefined, via(c))).status, 200);
    const { location } = await cook.browser.visit(link, {}, via(b));
    const callback = await cook.browser.authorize(location, `${origin}/oauth/callback`);
    assert.equal((await cook.browser.visit(callback, undefined, via(c))).status, 200);
    assert.notEqual((await cook.browser.visit(link, undefined, via(b))).status, 200);
  });

  await t.test('the grant serves at all nodes, and its user alone', async () => {
    await allList(cook, toolsOf('cook'));
    assert.deepEqual(await callEverywhere(cook), ['cook', 'cook', 'cook']);
    await allList(mate, ['wiki__login']);
    assert.deepEqual(provider.history, [code]);
  });

  await t.test('calls at all nodes that meet a 401 cause one refresh, each time', async () => {
    for (const expected of [[refresh], [refresh, refresh], [refresh, refresh, refresh]]) {
      wiki.refuseTokensSoFar();
      assert.deepEqual(await callEverywhere(cook, 5), Array(15).fill('cook'));
      assert.deepEqual(provider.history, [code, ...expected]);
    }
  });

  await t.test(
    'a node without etcd does not refresh, and later uses what another got',
    async () => {
      const before = provider.history;
      c.wire.cut();
      assert.equal(await at(c, cook).text('wiki__whoami'), 'cook');
      wiki.refuseTokensSoFar();
      assert.equal(failureOf(await at(c, cook).call('wiki__whoami')).code, 'store-unavailable');
      assert.deepEqual(provider.history, before);
      assert.equal(await at(a, cook).text('wiki__whoami'), 'cook');
      c.wire.mend();
      await until(
        'its pause after the failure ends',
        async () => !(await at(c, cook).call('wiki__whoami')).isError,
      );
      await cluster.settle();
      assert.deepEqual(await callEverywhere(cook), ['cook', 'cook', 'cook']);
      assert.deepEqual(provider.history, [...before, refresh]);
    },
  );

  await t.test('a logout at one node ends the login at all', async () => {
    const { status, text } = await at(b, cook).http('DELETE', '/api/logins/wiki');
    assert.equal(status, 200, text);
    await allList(cook, ['wiki__login']);
    for (const member of members) assert.deepEqual(await at(member, cook).logins(), []);
  });

  await t.test('a login over REST is begun at one node, and awaited at another', async () => {
    const link = await at(a, cook).link();
    const waits = [b, c].map((member) => at(member, cook).http('GET', '/api/logins/wiki'));
    await cook.browser.logIn(link);
    for (const { json } of await Promise.all(waits))
      assert.deepEqual(
        json.logins?.map(({ principal }) => principal),
        ['cook'],
        json.message,
      );
  });

  await t.test('the login command ends when its link has been used, at any node', async () => {
    for (const member of members) {
      const command = member.start(['login', 'wiki']);
      const [link] = await until('it prints a link', () =>
        (command.stdout + command.stderr).match(/http\S+\/login\/\S+/),
      );
      await new Browser('captain').logIn(link);
      assert.equal((await command.ended()).status, 0, command.stderr);
      assert.equal(await member.text('wiki__whoami'), 'captain');
      await member.run(['logout', 'wiki']);
      await allList({ token: member.node.token }, ['wiki__login']);
    }
  });

  await t.test(
    "the dashboard's link signs in at other nodes, once, until signing out",
    async () => {
      const [, link] = (await a.run(['dashboard', '--no-open'])).stdout.match(/#link=([\w-]+)/);
      const halves = await signIn(b, { link });
      const statusesOf = (headers) =>
        Promise.all(members.map(async (one) => (await ask(one, 'GET', '/api/me', headers)).status));
      assert.equal((await ask(c, 'POST', '/sign-in', { origin }, { link })).status, 401);
      assert.equal((await ask(c, 'GET', '/api/me', halves)).json.principal, 'owner');
      assert.deepEqual(await statusesOf(halves), [200, 200, 200]);
      assert.deepEqual(
        await statusesOf({ ...halves, authorization: 'Browser x' }),
        [401, 401, 401],
      );
      assert.ok((await ask(c, 'DELETE', '/api/sign-in', halves)).status < 300);
      assert.deepEqual(await statusesOf(halves), [401, 401, 401]);
    },
  );

  await t.test("a browser that is signed in at one node cannot use another's link", async () => {
    const link = await linkAt(a, mate);
    const { cookie } = await signIn(b, { token: cook.token });
    for (const member of members)
      for (const forged of [{}, { 'fleetgate-visitor': '=mate' }]) {
        const headers = { cookie, ...via(member), ...forged };
        const { status, title } = await cook.browser.visit(link, {}, headers);
        assert.deepEqual([status, title], [403, 'This link is for mate'], member.name);
      }
    const forged = { cookie, 'fleetgate-visitor': '=mate', 'fleetgate-member': 'forged' };
    assert.equal((await cook.browser.visit(link, {}, forged)).status, 421);
  });

  await t.test('a sign-in and a link end with their node, and a grant does not', async () => {
    const [halves, link] = [await signIn(a, { token: cook.token }), await linkAt(a, mate)];
    await a.node.kill();
    assert.equal((await ask(b, 'GET', '/api/me', halves)).status, 401);
    assert.equal((await mate.browser.visit(link, undefined, via(b))).status, 404);
    wiki.refuseTokensSoFar();
    assert.equal(await at(b, cook).text('wiki__whoami'), 'cook');
    await mate.browser.logIn(await linkAt(c, mate));
    assert.equal(await at(c, mate).text('wiki__whoami'), 'mate');
  });
});
