import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { claimsOf, Guarded } from './servers/guarded.js';
import { failureOf } from './support/clients.js';
import { endGrant, loggedIn, serveGuarded, toolsOf, User } from './support/logins.js';
import { auditRecords, restart, writeTeam } from './support/team.js';
import { until } from './support/wait.js';

const [code, refresh] = ['authorization_code', 'refresh_token'];
const expiryOf = (token) =>
  until('the token expires', () => claimsOf(token).exp * 1000 < Date.now());

for (const [when, lifetimes, endToken] of [
  ['as a token expires', [2], (wiki) => expiryOf(wiki.tokens[0])],
  ['that meet a 401', [], (wiki) => wiki.refuseTokensSoFar()],
])
  test(`twenty calls ${when} cause one refresh, and the rotated grant lives on`, async (t) => {
    const { box, provider, wiki } = await serveGuarded(t);
    provider.lifetimes.push(...lifetimes);
    const cook = await loggedIn(box, 'cook');
    await endToken(wiki);
    const names = await Promise.all(Array.from({ length: 20 }, () => cook.text('wiki__whoami')));
    assert.deepEqual(names, Array(20).fill('cook'));
    assert.deepEqual([provider.history, wiki.calls.length], [[code, refresh], 20]);

    wiki.refuseTokensSoFar();
    assert.equal(await cook.text('wiki__whoami'), 'cook');
    assert.deepEqual(provider.history, [code, refresh, refresh]);
    assert.equal(new Set(provider.exchanges.map((one) => one.refresh_token)).size, 3);
  });

test("a grant and its user's list survive a restart, with no request to the server", async (t) => {
  const { box, provider, wiki } = await serveGuarded(t);
  const [cook, mate] = [await loggedIn(box, 'cook'), await User.create(box, 'mate')];
  await box.run(['stop']);
  await box.node.program.ended();
  wiki.requests.length = 0;
  await box.listen();
  assert.deepEqual(await cook.toolNames(), toolsOf('cook'));
  assert.deepEqual(await mate.toolNames(), ['wiki__login']);
  assert.deepEqual(wiki.requests, []);
  assert.equal(await cook.text('wiki__whoami'), 'cook');
  assert.deepEqual(provider.history, [code]);
});

test('a grant survives SIGKILL at the first use of a refreshed token', async (t) => {
  const { box, node, provider, wiki } = await serveGuarded(t);
  const cook = await loggedIn(box, 'cook');
  wiki.refuseTokensSoFar();
  wiki.onSoundToken = () => node.program.child.kill('SIGKILL');
  await assert.rejects(cook.call('wiki__whoami'), { code: 'ECONNRESET' });
  await node.program.ended();
  wiki.onSoundToken = undefined;

  await box.listen();
  assert.deepEqual(await cook.toolNames(), toolsOf('cook'));
  wiki.refuseTokensSoFar();
  assert.equal(await cook.text('wiki__whoami'), 'cook');
  assert.deepEqual(provider.history, [code, refresh, refresh]);
});

test("a logout revokes the grant at the provider, and only an admin ends another's", async (t) => {
  const { box, provider } = await serveGuarded(t);
  const [cook, mate] = [await loggedIn(box, 'cook'), await loggedIn(box, 'mate')];
  const liveGrants = async () => {
    const find = ({ refresh_token: token }) => provider.oidc.RefreshToken.find(token);
    return (await Promise.all(provider.exchanges.map(find))).flatMap((one) => one?.accountId ?? []);
  };
  assert.equal((await mate.http('GET', '/api/logins?principal=cook')).status, 403);
  assert.equal((await mate.http('DELETE', '/api/logins/wiki?principal=cook')).status, 403);
  assert.deepEqual(await liveGrants(), ['cook', 'mate']);
  assert.equal((await mate.http('DELETE', '/api/logins/wiki')).status, 200);
  assert.deepEqual(await liveGrants(), ['cook']);
  assert.equal(await cook.text('wiki__whoami'), 'cook');
  await box.run(['logout', 'wiki', '--principal', 'cook']);
  assert.deepEqual(await liveGrants(), []);
  await restart(box);
  for (const user of [cook, mate])
    assert.deepEqual([await user.logins(), await user.toolNames()], [[], ['wiki__login']]);
});

test('a grant that its provider has ended gives way to a new link', async (t) => {
  const { box, node, provider, wiki } = await serveGuarded(t);
  const cook = await loggedIn(box, 'cook');
  await endGrant(provider, wiki);
  const failure = failureOf(await cook.call('wiki__whoami'));
  assert.deepEqual([failure.code, failure.delivered], ['authorization-required', false]);
  assert.equal(
    failure.message,
    `wiki needs a login; have the user open ${failure.login_url} and then try again`,
  );
  assert.deepEqual(await cook.logins(), []);
  await until('its tools go', async () => (await cook.toolNames()).join() === 'wiki__login');
  const [ended] = await auditRecords(node, { outcome: 'ended-by-provider' });
  assert.deepEqual([ended.action, ended.target, ended.server], ['logout', 'cook', 'wiki']);

  await cook.browser.logIn(failure.login_url);
  assert.equal(await cook.text('wiki__whoami'), 'cook');
  assert.deepEqual(provider.history, [code, `${refresh}: invalid_grant`, code]);
});

test('a grant outlasts a provider that is down', async (t) => {
  const { box, provider, wiki } = await serveGuarded(t);
  const cook = await loggedIn(box, 'cook');
  provider.isDown = true;
  wiki.refuseTokensSoFar();
  assert.deepEqual(failureOf(await cook.call('wiki__whoami')), {
    code: 'child-unavailable',
    message: 'wiki got no token from its provider, which answered HTTP 503',
    retryable: true,
    delivered: false,
  });
  assert.deepEqual(await cook.toolNames(), toolsOf('cook'));
  provider.isDown = false;
  // Calls share the failure for this long, and asking meanwhile would open the circuit.
  await pause(2100);
  assert.equal(await cook.text('wiki__whoami'), 'cook');
  assert.deepEqual([provider.history, wiki.calls.length], [[code, refresh], 1]);
});

test("a new token under a revoked one's name inherits no grant, list or link", async (t) => {
  const { box, wiki } = await serveGuarded(t);
  const first = await loggedIn(box, 'cook');
  assert.equal(await first.text('wiki__whoami'), 'cook');
  const link = await first.link();
  const callback = await first.browser.authorize(link);
  await box.run(['token', 'revoke', 'cook']);
  const second = await User.create(box, 'cook');
  assert.equal((await first.browser.visit(link)).status, 404);
  assert.equal((await first.browser.visit(callback)).status, 404);
  const expectNothing = async () => {
    assert.deepEqual([await second.logins(), await second.toolNames()], [[], ['wiki__login']]);
    assert.equal(failureOf(await second.call('wiki__whoami')).code, 'authorization-required');
  };
  await expectNothing();
  await restart(box);
  await expectNothing();
  assert.equal(wiki.calls.length, 1);
});

test("a server's grants go with its URL, and stay through other changes", async (t) => {
  const { box, node, provider, wiki } = await serveGuarded(t);
  const cook = await loggedIn(box, 'cook');
  const change = (entry) =>
    box.run(['import', writeTeam(box, { servers: { wiki: entry }, profiles: { crew: {} } })]);
  await change({ url: wiki.url, headers: { 'X-Edition': '2' } });
  await until('its tools are listed', async () => (await cook.toolNames()).length === 3);
  assert.equal(await cook.text('wiki__whoami'), 'cook');

  const moved = await new Guarded().start(box, provider);
  for (const { url } of [moved, wiki]) {
    await change({ url });
    assert.equal((await node.probed('wiki')).state, 'login');
    assert.deepEqual([await cook.logins(), await cook.toolNames()], [[], ['wiki__login']]);
  }
  assert.deepEqual(moved.tokens, []);
});

test('a server that becomes shared drops its grants, and ends the wait for a link', async (t) => {
  const { box, node, wiki } = await serveGuarded(t);
  const cook = await loggedIn(box, 'cook');
  const login = box.start(['login', 'wiki']);
  await until('it prints a link', () => login.stdout);
  const servers = { wiki: { url: wiki.url, isolation: 'shared' } };
  await box.run(['import', writeTeam(box, { servers, profiles: { crew: {} } })]);
  assert.match((await node.probed('wiki')).error.message, /it is "shared"/);
  assert.deepEqual(await cook.logins(), []);
  assert.equal((await login.ended()).status, 1);
});

test('a logout takes effect before its revocation, and does not undo the next login', async (t) => {
  const { box, provider } = await serveGuarded(t);
  const cook = await loggedIn(box, 'cook');
  let release;
  provider.gate = () => new Promise((resolve) => (release = resolve));
  const logout = cook.http('DELETE', '/api/logins/wiki');
  await until('the provider is asked to revoke', () => release);
  assert.deepEqual(await cook.toolNames(), ['wiki__login']);
  await cook.logIn();
  release();
  assert.equal((await logout).status, 200);
  assert.deepEqual(await cook.toolNames(), toolsOf('cook'));
});

test("a logout ends the server's session under the token that it had", async (t) => {
  const { box, wiki } = await serveGuarded(t, { era: 'legacy' });
  const cook = await loggedIn(box, 'cook');
  const farewells = () => wiki.requests.filter(({ method }) => method === 'DELETE');
  await until("the probe's session ends", () => farewells().length === 1);
  await cook.text('wiki__whoami');
  await cook.http('DELETE', '/api/logins/wiki');
  await until("the user's session ends", () => farewells().length === 2);
  assert.equal(farewells()[1].headers.authorization, `Bearer ${wiki.tokens[0]}`);
});

test('what a server says under one login shows to that user alone', async (t) => {
  const { box, wiki } = await serveGuarded(t, { era: 'legacy' });
  const [cook, mate] = [await loggedIn(box, 'cook'), await User.create(box, 'mate')];
  wiki.barred = 'cook';
  assert.match(failureOf(await cook.call('wiki__whoami')).message, /cook is over quota/);
  const seenBy = async (user) => (await user.http('GET', '/api/servers')).json.servers[0];
  assert.match((await seenBy(cook)).error.message, /cook is over quota/);
  const { state, error } = await seenBy(mate);
  assert.deepEqual([state, error], ['login', null]);
});
