import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Browser } from './support/browser.js';
import { GrantingProvider, serveGuarded, User } from './support/logins.js';
import { scope } from './support/provider.js';
import { Sandbox } from './support/sandbox.js';
import { restart, serveTeam, storedFiles, tokenFor } from './support/team.js';
import { until } from './support/wait.js';

const profiles = { crew: { role: 'viewer' }, mate: { role: 'admin' }, agent: {} };
const codeIn = (link) => link.match(/\/#link=([\w-]+)/)[1];

async function serveProfiles(t) {
  const box = new Sandbox(t);
  return { box, node: await serveTeam(box, { profiles }) };
}

const attempt = (node, body, headers = { origin: node.origin }) =>
  node.http('POST', '/sign-in', { token: null, headers, body });

/** Signs in as the page does. `halves` are the headers of its requests from then on. */
async function signIn(node, body, headers) {
  const answer = await attempt(node, body, headers);
  assert.equal(answer.status, 200, answer.text);
  const [cookie, ...attributes] = answer.headers['set-cookie'][0].split('; ');
  return { attributes, halves: { cookie, authorization: `Browser ${answer.json.key}` } };
}

const ask = (node, headers, route = 'GET /api/me') =>
  node.http(...route.split(' '), { token: null, headers });

async function assertRefused(answering, status) {
  const answer = await answering;
  assert.deepEqual([answer.status, answer.headers['set-cookie']], [status, undefined], answer.text);
}

describe('signing in to the dashboard', { concurrency: 3 }, () => {
  test("the command's link signs in as the owner, once", async (t) => {
    const { box, node } = await serveProfiles(t);
    const { stdout } = await box.run(['dashboard']);
    assert.ok(stdout.includes(`${node.origin}/#link=`) && !stdout.includes(node.token), stdout);
    const link = codeIn(stdout);
    await assertRefused(node.http('GET', '/api/me', { token: link }), 401);

    const { attributes, halves } = await signIn(node, { link });
    assert.ok(attributes.includes('HttpOnly'), attributes.join());
    assert.match(attributes.join(), /SameSite=(Strict|Lax)/);
    assert.equal((await ask(node, halves)).json.principal, 'owner');
    for (const spent of [link, 'guessed']) await assertRefused(attempt(node, { link: spent }), 401);

    const kept = Object.values(storedFiles(box)).join() + node.program.stderr;
    for (const secret of [link, halves.cookie.split('=')[1], halves.authorization.split(' ')[1]])
      assert.ok(!kept.includes(secret));
  });

  test('a token signs in with its role and no more', async (t) => {
    const { node } = await serveProfiles(t);
    const { halves } = await signIn(node, { token: await tokenFor(node, 'crew') });
    const { principal, role } = (await ask(node, halves)).json;
    assert.deepEqual([principal, role], ['crew', 'viewer']);
    await assertRefused(ask(node, halves, 'GET /api/tokens'), 403);
    await assertRefused(attempt(node, { token: await tokenFor(node, 'agent') }), 403);
    await assertRefused(attempt(node, { token: 'guessed' }), 401);
    for (const body of [{ token: '' }, { link: '' }, {}, { token: 7 }, '[']) {
      const { status, headers } = await attempt(node, body);
      assert.ok([400, 401].includes(status) && !headers['set-cookie'], JSON.stringify(body));
    }
  });

  test("only the owner's token gets a link, so that no sign-in prolongs itself", async (t) => {
    const { node } = await serveProfiles(t);
    const { halves } = await signIn(node, { token: node.token });
    await assertRefused(ask(node, halves, 'POST /api/sign-in'), 403);
    const token = await tokenFor(node, 'mate');
    await assertRefused(node.http('POST', '/api/sign-in', { token }), 403);
  });

  test('a request needs both halves of one sign-in', async (t) => {
    const { node } = await serveProfiles(t);
    const { halves } = await signIn(node, { token: node.token });
    const other = (await signIn(node, { token: await tokenFor(node, 'crew') })).halves;
    const { cookie, authorization } = halves;
    for (const headers of [
      { cookie },
      { authorization },
      { cookie, authorization: 'Browser' },
      { cookie, authorization: other.authorization },
      { cookie: other.cookie, authorization },
      { cookie, authorization: authorization.replace('Browser', 'Bearer') },
      { authorization: `Bearer ${cookie.split('=')[1]}` },
    ])
      for (const route of ['GET /api/me', 'GET /metrics', 'POST /api/stop', 'POST /mcp'])
        await assertRefused(ask(node, headers, route), 401);
    assert.equal((await ask(node, { ...halves, cookie: `a=1; ${cookie}; z=2` })).status, 200);
  });

  test("only the node's own page signs in, and a refusal does not spend the link", async (t) => {
    const { node } = await serveProfiles(t);
    const link = codeIn((await node.http('POST', '/api/sign-in')).json.url);
    for (const origin of ['https://elsewhere.example', 'http://127.0.0.1:1', 'null'])
      for (const body of [{ link }, { token: node.token }])
        await assertRefused(attempt(node, body, { origin }), 403);
    await signIn(node, { link });
  });

  test('a sign-in ends by signing out, with its token, and with the node', async (t) => {
    const { box, node } = await serveProfiles(t);
    const token = await tokenFor(node, 'mate');
    const [leaving, revoked] = [await signIn(node, { token }), await signIn(node, { token })];
    const owner = await signIn(node, { token: node.token });

    assert.equal((await ask(node, leaving.halves, 'DELETE /api/sign-in')).status, 200);
    await assertRefused(ask(node, leaving.halves), 401);
    const stream = await node.follow('/graph/stream', { token: null, headers: revoked.halves });

    await box.run(['token', 'revoke', 'mate']);
    await until('the stream ends', () => stream.hasEnded);
    await assertRefused(ask(node, revoked.halves), 401);
    await tokenFor(node, 'mate');
    await assertRefused(ask(node, revoked.halves), 401);

    assert.equal((await ask(node, owner.halves)).status, 200);
    await assertRefused(ask(await restart(box), owner.halves), 401);
  });

  test("a sign-in follows its token's profile and expiry", async (t) => {
    const { box, node } = await serveProfiles(t);
    const { halves } = await signIn(node, { token: await tokenFor(node, 'mate') });
    assert.equal((await ask(node, halves, 'GET /api/tokens')).status, 200);
    await box.run(['import', box.write('team.json', { profiles: { mate: { role: 'viewer' } } })]);
    await assertRefused(ask(node, halves, 'GET /api/tokens'), 403);

    const brief = await signIn(node, { token: await tokenFor(node, 'crew', { expires_in: '2s' }) });
    await until('it expires', async () => (await ask(node, brief.halves)).status === 401);
  });

  test('a provider signs in its users, each in the browser that began it', async (t) => {
    const box = new Sandbox(t);
    const provider = await new GrantingProvider().start(box, { groups: { ada: ['deck'], bo: [] } });
    const password = 'open sesame: 100%';
    const node = await serveTeam(box, {
      profiles: { crew: { role: 'viewer', groups: ['deck'] } },
      args: [
        ...provider.args,
        ...['--oidc-scope', scope, '--oidc-client-id', 'by-hand'],
        ...['--oidc-client-secret-file', box.write('client-secret', `${password}\n`)],
      ],
    });
    const callback = `${node.origin}/sign-in/callback`;
    await provider.addClient(password, { redirect_uris: [callback] });
    assert.deepEqual((await ask(node, {}, 'GET /sign-in')).json, { provider: provider.url });
    const authorize = (browser) => browser.authorize(`${node.origin}/sign-in/provider`, callback);
    const assertFails = async (browser, address) => {
      const { status, location } = await browser.visit(address);
      assert.deepEqual([status, location], [400, null]);
    };

    const [ada, bo] = [new Browser('ada'), new Browser('bo')];
    const adas = await authorize(ada);
    await assertFails(bo, adas);
    await assertFails(bo, await authorize(bo));
    await assertFails(bo, adas);
    const stolen = codeIn((await ada.visit(adas)).location.href);
    await assertRefused(
      attempt(node, { link: stolen }, { origin: node.origin, cookie: bo.cookie }),
      401,
    );
    const link = codeIn((await ada.visit(await authorize(ada))).location.href);
    const { halves } = await signIn(node, { link }, { origin: node.origin, cookie: ada.cookie });
    const { principal, role } = (await ask(node, halves)).json;
    assert.deepEqual([principal, role], ['oidc:ada', 'viewer']);
    await assertFails(ada, adas);
  });

  test('the page and its files need no token, and come with a strict policy', async (t) => {
    const node = await new Sandbox(t).listen();
    const get = (path, headers) => node.http('GET', path, { token: null, headers });
    const page = await get('/');
    assert.match(page.headers['content-type'], /^text\/html/);
    const policy = page.headers['content-security-policy'];
    for (const rule of [/default-src '(none|self)'/, /frame-ancestors 'none'/, /base-uri 'none'/])
      assert.match(policy, rule);
    assert.doesNotMatch(policy, /unsafe-|https?:|\*/);

    const addresses = [...page.text.matchAll(/(?:src|href)="(?!#|data:)([^"]+)"/g)];
    const types = new Set();
    for (const url of [['', '/'], ...addresses].map(
      ([, address]) => new URL(address, node.origin),
    )) {
      assert.equal(url.origin, node.origin);
      const { status, headers } = await get(url.pathname);
      assert.deepEqual(
        [status, headers['content-security-policy'], headers['x-content-type-options']],
        [200, policy, 'nosniff'],
        url.href,
      );
      types.add(headers['content-type'].split(';')[0]);
    }
    assert.ok(types.has('text/javascript') && types.has('text/css'), [...types].join());
    assert.equal((await get('/absent.js')).status, 404);
    assert.equal((await get('/', { host: 'elsewhere.example' })).status, 403);
    assert.deepEqual((await get('/sign-in')).json, { provider: null });
  });

  test("a browser that is signed in as another cannot use a server's login link", async (t) => {
    const { box, node, provider } = await serveGuarded(t);
    const [cook, mate] = [await User.create(box, 'cook'), await User.create(box, 'mate')];
    const link = await cook.link();
    const cookieOf = async ({ token }) => ({
      cookie: (await signIn(node, { token })).halves.cookie,
    });

    const mates = await cookieOf(mate);
    for (const form of [undefined, {}]) {
      const { status, title, location } = await mate.browser.visit(link, form, mates);
      assert.deepEqual([status, title, location], [403, 'This link is for cook', null]);
    }
    const { status, location } = await cook.browser.visit(link, {}, await cookieOf(cook));
    assert.deepEqual([status, location.origin], [303, provider.url]);
  });
});
