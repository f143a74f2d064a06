import assert from 'node:assert/strict';
import { test } from 'node:test';
import { claimsOf } from './servers/guarded.js';
import { Browser } from './support/browser.js';
import { connect, eras, expectNotices, failureOf } from './support/clients.js';
import { endGrant, linkIn, loggedIn, serveGuarded, toolsOf, User } from './support/logins.js';
import { auditRecords } from './support/team.js';
import { until } from './support/wait.js';

const scopes = ['mcp', 'offline_access'];
const callsTo = (wiki) => wiki.calls.map(({ user, params }) => `${user} ${params.name}`);

for (const era of eras)
  test(`two users log in to one ${era} server, and each has own tools and identity`, async (t) => {
    const { box, node, provider, wiki } = await serveGuarded(t, { era });
    const cook = await User.create(box, 'cook');
    const pilot = new User(box, 'pilot', (await provider.logIn('pilot')).token);
    const users = [cook, pilot];
    await Promise.all(users.map((user) => user.logIn()));

    const names = await Promise.all([...users, ...users].map((user) => user.text('wiki__whoami')));
    assert.deepEqual(names, ['cook', 'pilot', 'cook', 'pilot']);
    for (const user of users) assert.deepEqual(await user.toolNames(), toolsOf(user.name));
    await assert.rejects((await cook.connect()).call('wiki__of_pilot'), /Unknown tool/);
    const owner = new User(box, 'owner', node.token);
    assert.deepEqual(await owner.toolNames(), ['wiki__login']);

    const login = { server: 'wiki', issuer: provider.url, scopes, secrets: [] };
    const logins = ['cook', 'oidc:pilot'].map((principal) => ({ ...login, principal }));
    assert.deepEqual([...(await cook.logins()), ...(await pilot.logins())], logins);
    assert.deepEqual(await owner.logins(), logins);

    assert.deepEqual(
      wiki.tokens.map((token) => claimsOf(token).aud),
      [wiki.url, wiki.url],
    );
    const received = JSON.stringify([wiki.requests, wiki.calls]);
    for (const { name, token } of [...users, owner])
      assert.ok(!received.includes(token), `the server got the token of ${name}`);
  });

test('the owner logs in, sees the login and logs out with commands', async (t) => {
  const { box, node, provider } = await serveGuarded(t);
  assert.equal((await node.server('wiki')).state, 'login');
  const login = box.start(['login', 'wiki']);
  const link = await until('it prints a link', () => linkIn(login.stdout) ?? login.hasEnded);
  assert.equal((await new Browser().visit(link)).location.origin, provider.url);
  assert.equal((await new Browser('captain').logIn(link)).title, 'Logged in to wiki');
  await login.ended();
  assert.deepEqual([login.status, login.stdout], [0, `${link}\nwiki: logged in\n`]);

  const client = await connect(box, { over: 'stdio' });
  assert.equal(await client.text('wiki__whoami'), 'captain');
  const { state, tools } = await node.server('wiki');
  assert.deepEqual([state, tools], ['running', 3]);
  const [, row] = (await box.run(['logins'])).stdout.split('\n');
  assert.deepEqual(row.split(/,? +/).slice(0, 5), ['wiki', 'owner', provider.url, ...scopes]);

  assert.equal((await box.run(['logout', 'wiki'])).stdout, 'wiki: logged out\n');
  assert.deepEqual(await client.toolNames(), ['wiki__login']);
  assert.deepEqual((await box.json(['logins'])).logins, []);
  assert.match((await box.run(['logout', 'wiki'], { status: 1 })).stderr, /no login of owner/);
  const records = await auditRecords(node, { server: 'wiki', target: 'owner' });
  assert.deepEqual(
    records.map(({ kind, action, outcome }) => `${kind} ${action} ${outcome}`),
    ['login login ok', 'change logout ok'],
  );
});

test('only the login tool is listed until a login, of which clients are told', async (t) => {
  const { box, wiki } = await serveGuarded(t);
  const cook = await User.create(box, 'cook');
  const clients = await Promise.all(
    eras.map(async (era) => (await cook.connect({ era })).listen()),
  );
  const expectTools = async (names) => {
    for (const client of clients) assert.deepEqual(await client.toolNames(), names);
  };
  await expectTools(['wiki__login']);
  const link = await cook.link();
  for (const client of clients)
    assert.equal(
      await client.text('wiki__login'),
      `wiki needs a login; have the user open ${link} and then try again`,
    );
  await expectNotices(clients, ['tools'], () => cook.browser.logIn(link));
  await expectTools(toolsOf('cook'));

  await new Browser('mate').logIn(linkIn(await cook.text('wiki__login')));
  await expectTools(toolsOf('mate'));
  await expectNotices(clients, ['tools'], () => cook.http('DELETE', '/api/logins/wiki'));
  await expectTools(['wiki__login']);
  assert.deepEqual(wiki.calls, []);
});

/** A client that answers each request to open a link with `action`, and keeps them in `asked`. */
async function askable(user, era, action) {
  const asked = [];
  const onLink = (request) => asked.push(request) && action;
  const client = await user.connect({ era, onLink });
  const nextLink = async () => (await until('it is asked to open a link', () => asked[0])).url;
  return { client, asked, nextLink };
}

for (const era of eras) {
  test(`a ${era} client is asked to open the link, and the login tool waits for it`, async (t) => {
    const { box, wiki } = await serveGuarded(t);
    const cook = await User.create(box, 'cook');
    const { client, asked, nextLink } = await askable(cook, era, 'accept');
    const [text] = await Promise.all([
      client.text('wiki__login'),
      nextLink().then((link) => cook.browser.logIn(link)),
    ]);
    assert.equal(text, 'Logged in to wiki. Its tools are listed now.');
    assert.deepEqual(
      asked.map(({ mode, message }) => [mode, message]),
      [['url', 'Log in to wiki']],
    );
    assert.deepEqual([await client.toolNames(), wiki.calls], [toolsOf('cook'), []]);
  });

  for (const [need, tool, answer] of [
    ['a new login', 'whoami', 'cook'],
    ['more scopes', 'erase', 'erased'],
  ])
    test(`a ${era} client's call waits for ${need}, and then reaches the server once`, async (t) => {
      const { box, provider, wiki } = await serveGuarded(t);
      const cook = await loggedIn(box, 'cook');
      if (tool === 'whoami') await endGrant(provider, wiki);
      const { client, asked, nextLink } = await askable(cook, era, 'accept');
      const [text] = await Promise.all([
        client.text(`wiki__${tool}`, { page: 7 }),
        nextLink().then((link) => cook.browser.logIn(link)),
      ]);
      assert.deepEqual([text, asked.length, callsTo(wiki)], [answer, 1, [`cook ${tool}`]]);
      const [{ params }] = wiki.calls;
      assert.deepEqual(params, { name: tool, arguments: { page: 7 }, _meta: params._meta });
    });

  test(`a ${era} client that declines the link has its call denied`, async (t) => {
    const { box, provider, wiki } = await serveGuarded(t);
    const { client, asked } = await askable(await loggedIn(box, 'cook'), era, 'decline');
    await endGrant(provider, wiki);
    assert.deepEqual(failureOf(await client.call('wiki__whoami')), {
      code: 'authorization-denied',
      message: 'The user declined to log in',
      retryable: false,
      delivered: false,
    });
    assert.deepEqual([asked.length, wiki.calls], [1, []]);
  });
}

test('a call that needs more scopes gets a link that asks for the old and the new', async (t) => {
  const { box, wiki } = await serveGuarded(t);
  const cook = await loggedIn(box, 'cook');
  const failure = failureOf(await cook.call('wiki__erase'));
  const link = failure.login_url;
  assert.deepEqual(failure, {
    code: 'authorization-required',
    message: `wiki needs more permissions for this; have the user open ${link} and then try again`,
    retryable: true,
    delivered: false,
    login_url: link,
  });
  const { json } = await cook.http('POST', '/api/tools/wiki__erase');
  assert.deepEqual([json.code, json.login_url], [failure.code, link]);
  assert.equal(await cook.text('wiki__whoami'), 'cook');

  const { location } = await cook.browser.visit(link, {});
  assert.equal(location.searchParams.get('scope'), 'mcp offline_access write');
  await cook.browser.logIn(link);
  assert.equal(await cook.text('wiki__erase'), 'erased');
  assert.deepEqual((await cook.logins())[0].scopes, [...scopes, 'write']);
  assert.deepEqual(callsTo(wiki), ['cook whoami', 'cook erase']);
});

test('a scope that was asked for and not granted is denied, with no further link', async (t) => {
  const { box, provider } = await serveGuarded(t, {
    keys: { oauth: { scopes: ['mcp', 'write'] } },
  });
  provider.withheld = ['write'];
  const cook = await loggedIn(box, 'cook');
  assert.deepEqual(failureOf(await cook.call('wiki__erase')), {
    code: 'authorization-denied',
    message: 'wiki does not allow this, though the login asked for "mcp offline_access write"',
    retryable: false,
    delivered: false,
  });
});

test('a narrow profile shows the login tool, and after the login only what it allows', async (t) => {
  const profiles = {
    narrow: { allow: ['wiki__whoami'] },
    reader: { read_only: true },
    other: { allow: ['notes__*'] },
  };
  const { box } = await serveGuarded(t, { profiles });
  for (const name of ['narrow', 'reader']) {
    const user = await User.create(box, name, name);
    assert.deepEqual(await user.toolNames(), ['wiki__login'], name);
    await user.browser.logIn(linkIn(await user.text('wiki__login')));
    assert.deepEqual(await user.toolNames(), ['wiki__whoami'], name);
    assert.equal(await user.text('wiki__whoami'), name);
  }
  const other = await User.create(box, 'other', 'other');
  assert.deepEqual(await other.toolNames(), []);
  await assert.rejects((await other.connect()).call('wiki__login'), /Unknown tool/);
  for (const method of ['POST', 'GET', 'DELETE']) {
    const [hidden, missing] = await Promise.all(
      ['wiki', 'none'].map((name) => other.http(method, `/api/logins/${name}`)),
    );
    assert.deepEqual([hidden.status, hidden.text], [404, missing.text.replaceAll('none', 'wiki')]);
  }
});

test('a pinned server trusts what the first login lists, and holds later changes', async (t) => {
  const { box, node, wiki } = await serveGuarded(t, { keys: { pin: true } });
  const cook = await User.create(box, 'cook');
  assert.deepEqual(await cook.toolNames(), ['wiki__login']);
  await cook.logIn();
  assert.deepEqual(await cook.toolNames(), toolsOf('cook'));

  wiki.description = 'Yours, and a copy';
  await box.run(['refresh']);
  assert.deepEqual(await cook.toolNames(), ['wiki__erase', 'wiki__whoami']);
  assert.equal(failureOf(await cook.call('wiki__of_cook')).code, 'tool-quarantined');
  const { action, outcome } = (await auditRecords(node, { kind: 'definition' })).at(-1);
  assert.deepEqual([action, outcome], ['changed', 'tool-quarantined']);
  assert.deepEqual((await box.json(['approve', 'wiki'])).approved, ['wiki__of_cook']);
  assert.equal(await cook.text('wiki__of_cook'), 'yours');

  const mate = await loggedIn(box, 'mate');
  assert.deepEqual(await mate.toolNames(), ['wiki__erase', 'wiki__whoami']);
  assert.deepEqual((await box.json(['approve', 'wiki'])).approved, ['wiki__of_mate']);
  assert.deepEqual(await mate.toolNames(), toolsOf('mate'));
});
