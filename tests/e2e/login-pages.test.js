import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Browser } from './support/browser.js';
import { serveGuarded, User } from './support/logins.js';
import { auditRecords } from './support/team.js';

const dead = [404, 'This link no longer works'];
const headingOf = ({ status, title }) => [status, title];

async function serveLink(t, options) {
  const team = await serveGuarded(t, options);
  const cook = await User.create(team.box, 'cook');
  return { ...team, cook, browser: cook.browser, link: await cook.link(options?.name) };
}

test('a link first names its principal, and no other origin can post the consent', async (t) => {
  const { provider, wiki, browser, link } = await serveLink(t);
  const page = await browser.visit(link);
  assert.deepEqual(
    [page.status, page.paragraphs[0]],
    [200, `This lets the Fleetgate user cook use your account at wiki (127.0.0.1:${wiki.port}).`],
  );
  assert.match(page.headers.get('content-security-policy'), /frame-ancestors 'none'/);
  assert.equal(page.headers.get('cache-control'), 'no-store');
  for (const origin of ['https://elsewhere.example', 'null']) {
    const { status, location, headers } = await browser.visit(link, {}, { origin });
    assert.deepEqual([status, location, headers.getSetCookie()], [403, null, []], origin);
  }
  const { status, location } = await browser.visit(link, {});
  assert.deepEqual([status, location.origin], [303, provider.url]);
});

test('a page on another loopback port cannot post the consent', async (t) => {
  const { wiki, browser, link } = await serveLink(t);
  const { status, location } = await browser.visit(link, {}, { origin: new URL(wiki.url).origin });
  assert.deepEqual([status, location], [403, null]);
});

test('a state works once, and a login ends its link and all other attempts', async (t) => {
  const { provider, cook, browser, link } = await serveLink(t);
  const mate = new Browser('mate');
  const [callback, other] = [await browser.authorize(link), await mate.authorize(link)];
  const forged = new URL(callback);
  forged.searchParams.set('state', 'guessed');
  assert.deepEqual(headingOf(await browser.visit(forged)), dead);
  assert.deepEqual(headingOf(await browser.visit(callback)), [200, 'Logged in to wiki']);

  assert.deepEqual(headingOf(await browser.visit(callback)), dead);
  assert.deepEqual(headingOf(await mate.visit(other)), dead);
  for (const form of [undefined, {}])
    assert.deepEqual(headingOf(await mate.visit(link, form)), dead);
  assert.deepEqual(provider.history, ['authorization_code']);
  assert.equal(await cook.text('wiki__whoami'), 'cook');
});

test('a callback in another browser fails, and uses up its state but not the link', async (t) => {
  const { node, provider, cook, browser, link } = await serveLink(t);
  const { location } = await browser.visit(link, {});
  const mate = new Browser('mate');
  const callback = await mate.authorize(location, `${node.origin}/oauth/callback`);
  const { status, paragraphs } = await mate.visit(callback);
  assert.deepEqual(
    [status, paragraphs],
    [400, ['The login was begun in another browser; open the link in this one']],
  );
  assert.deepEqual(headingOf(await browser.visit(callback)), dead);
  assert.deepEqual([provider.history, await cook.logins()], [[], []]);
  const [failed] = await auditRecords(node, { kind: 'login', server: 'wiki' });
  assert.deepEqual([failed.principal, failed.outcome], ['cook', 'authorization-denied']);
  await browser.logIn(link);
});

test('a callback with another issuer, or none, has its code sent nowhere', async (t) => {
  const { provider, browser, link } = await serveLink(t);
  for (const spoil of [
    (query) => query.set('iss', `${provider.url}/other`),
    (query) => query.delete('iss'),
  ]) {
    const callback = await browser.authorize(link);
    spoil(callback.searchParams);
    assert.deepEqual((await browser.visit(callback)).paragraphs, [
      'wiki was not logged in to, as the answer is not from the provider that was asked',
    ]);
  }
  assert.deepEqual(provider.history, []);
});

test("HTML in a server's name or a provider's error stays text", async (t) => {
  const name = `<img src=x onerror="alert('&')">`;
  const { wiki, browser, link } = await serveLink(t, { name });
  const refusal = await browser.authorize(link);
  refusal.searchParams.delete('code');
  refusal.searchParams.set('error', '<script>');
  const pages = [
    await browser.visit(link),
    await browser.visit(refusal),
    await browser.logIn(link),
  ];
  assert.deepEqual(
    pages.map(({ title }) => title),
    [`Log in to ${name} (127.0.0.1:${wiki.port})`, 'The login has failed', `Logged in to ${name}`],
  );
  assert.deepEqual(pages[1].paragraphs, [
    `${name} was not logged in to, as its provider answered "<script>"`,
  ]);
  for (const { html } of pages) assert.doesNotMatch(html, /<img|<script/);
});
