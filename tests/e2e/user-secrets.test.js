import assert from 'node:assert/strict';
import { test } from 'node:test';
import { keyedHandler } from './servers/keyed.js';
import { failureOf } from './support/clients.js';
import { linkIn, User } from './support/logins.js';
import { isAlive } from './support/processes.js';
import { Sandbox } from './support/sandbox.js';
import { remote, Scripted } from './support/servers.js';
import { restart, serveTeam } from './support/team.js';
import { until } from './support/wait.js';

/** Its local servers are unconfined, so that these tests also run without user namespaces. */
async function serveKeyed(t) {
  const box = new Sandbox(t);
  const [a, b] = [new Scripted(box, 'a'), new Scripted(box, 'b')];
  const far = await remote(box, keyedHandler);
  const servers = {
    a: { ...a.entry, env: { KEY: '${user:KEY}' }, unconfined: true },
    b: {
      ...b.entry,
      env: { KEY: '${user:KEY}', PAIR: '${user:ID}:${user:KEY}' },
      unconfined: true,
    },
    far: { url: far.url, headers: { 'X-Key': 'Key ${user:KEY}' } },
  };
  const node = await serveTeam(box, { servers, profiles: { crew: {} } });
  const [cook, mate] = [await User.create(box, 'cook'), await User.create(box, 'mate')];
  return { box, node, a, b, far, cook, mate };
}

const put = (user, server, secrets) => user.http('PUT', `/api/logins/${server}`, { secrets });
const processOf = async (user, server = 'a') => JSON.parse(await user.text(`${server}__whoami`));

async function store(user, server, secrets) {
  const { status, json, text } = await put(user, server, secrets);
  assert.deepEqual([status, json.error], [200, null], text);
  return json.logins;
}

test("each user's process gets their own secret, from the form, REST or a command", async (t) => {
  const { box, node, a, cook, mate } = await serveKeyed(t);
  assert.deepEqual(await cook.toolNames(), ['a__login', 'b__login', 'far__login']);
  assert.deepEqual([(await node.server('a')).state, a.journal], ['login', []]);

  const link = linkIn(await cook.text('a__login'));
  assert.match((await cook.browser.visit(link)).html, /<input type="password" name="KEY"/);
  const typed = 'the cook+s & ${user:KEY} = 100% é';
  assert.equal((await cook.browser.visit(link, { KEY: typed })).title, 'Logged in to a');
  assert.equal((await mate.browser.visit(link, { KEY: 'late' })).status, 404);
  assert.deepEqual(await store(mate, 'a', { KEY: 'the mates' }), [
    { server: 'a', principal: 'mate', issuer: '', scopes: [], secrets: ['KEY'] },
  ]);
  const { stdout } = await box.run(['login', 'a', '--secret', 'KEY'], { input: 'the owners\n' });
  assert.equal(stdout, 'a: logged in\n');

  const users = [cook, mate, new User(box, 'owner', node.token)];
  const keys = () => Promise.all(users.map(async (user) => (await processOf(user)).env.KEY));
  assert.deepEqual(await keys(), [typed, 'the mates', 'the owners']);
  await restart(box);
  assert.deepEqual(await keys(), [typed, 'the mates', 'the owners']);
});

test("a remote server gets each user's secret in its header, and nothing without one", async (t) => {
  const { far, cook, mate } = await serveKeyed(t);
  assert.deepEqual(far.requests, []);
  const users = [cook, mate];
  const keys = () => Promise.all(users.map((user) => user.text('far__whoami')));
  for (const user of users) await store(user, 'far', { KEY: `of-${user.name}` });
  assert.deepEqual(await keys(), ['Key of-cook', 'Key of-mate']);
  await store(cook, 'far', { KEY: 'newer' });
  assert.deepEqual(await keys(), ['Key newer', 'Key of-mate']);
  assert.deepEqual(
    [...new Set(far.requests.map(({ headers }) => headers['x-key']))],
    ['Key of-cook', 'Key of-mate', 'Key newer'],
  );
});

test("a new value restarts that user's process alone, and a logout ends it", async (t) => {
  const { cook, mate } = await serveKeyed(t);
  for (const user of [cook, mate]) await store(user, 'a', { KEY: 'first' });
  const [first, mates] = [await processOf(cook), await processOf(mate)];
  await store(cook, 'a', { KEY: 'second' });
  const second = await processOf(cook);
  assert.deepEqual([second.env.KEY, isAlive(first.pid)], ['second', false]);

  assert.equal((await cook.http('DELETE', '/api/logins/a')).status, 200);
  await until('its process ends', () => !isAlive(second.pid));
  assert.equal(failureOf(await cook.call('a__whoami')).code, 'authorization-required');
  assert.deepEqual(await processOf(mate), mates);
});

test('another entry that names the same secret does not get it', async (t) => {
  const { b, far, cook } = await serveKeyed(t);
  await store(cook, 'a', { KEY: 'for-a' });
  assert.deepEqual(await cook.toolNames(), ['a__echo', 'a__whoami', 'b__login', 'far__login']);
  for (const name of ['b__whoami', 'far__whoami'])
    assert.equal(failureOf(await cook.call(name)).code, 'authorization-required');
  assert.equal(
    (await put(cook, 'b', { ID: 'cook' })).json.detail,
    'b needs 1 to 16384 bytes for KEY',
  );
  assert.deepEqual([b.journal, far.requests], [[], []]);

  await store(cook, 'b', { ID: 'cook', KEY: 'for-b' });
  await store(cook, 'b', { ID: 'chef' });
  assert.equal((await processOf(cook, 'b')).env.PAIR, 'chef:for-b');
  assert.equal((await processOf(cook)).env.KEY, 'for-a');
});

test('a bad value is refused with its cause, and nothing is stored', async (t) => {
  const { box, cook } = await serveKeyed(t);
  const badLength = /^a needs 1 to 16384 bytes for KEY$/;
  for (const [server, secrets, cause] of [
    ['a', {}, badLength],
    ['a', { KEY: ' \n' }, badLength],
    ['a', { KEY: 'x'.repeat(16_385) }, badLength],
    ['a', { KEY: 'sound', OTHER: 'x' }, /^a takes only these secrets of its users: KEY$/],
    ['a', { KEY: 'before\0after' }, /^a cannot take this secret, as "KEY" cannot be set/],
    ['far', { KEY: 'before\r\nX-Role: after' }, /^far cannot take this secret, as .*X-Key/],
    ['a', { KEY: 7 }, /"secrets"/],
    ['a', 'sound', /"secrets"/],
  ]) {
    const { status, json, text } = await put(cook, server, secrets);
    assert.deepEqual([status, json.code], [400, 'invalid-input'], text);
    assert.match(json.detail, cause);
    assert.doesNotMatch(text, /before|after|sound/);
  }
  const { stderr } = await box.run(['login', 'a', '--secret', 'KEY'], { input: '', status: 1 });
  assert.match(stderr, /a needs 1 to 16384 bytes for KEY/);
  const link = await cook.link('a');
  const { status, paragraphs } = await cook.browser.visit(link, { KEY: '' });
  assert.deepEqual([status, paragraphs.at(-1)], [400, 'a needs 1 to 16384 bytes for KEY']);
  assert.deepEqual((await box.json(['logins'])).logins, []);
  assert.equal((await cook.browser.visit(link, { KEY: 'sound' })).title, 'Logged in to a');
});

const [key, url] = ['${user:KEY}', 'http://127.0.0.1/mcp'];
const misplaced = /can stand only in "env" and "headers"/;
const badName = /NAME of \$\{user:NAME\} takes letters/;

for (const [fault, entry, cause] of [
  ['in its arguments', { command: 'true', args: [key] }, misplaced],
  ['in its command', { command: key }, misplaced],
  ['in its URL', { url: `${url}?key=${key}` }, misplaced],
  ['with no name', { command: 'true', env: { KEY: '${user:}' } }, badName],
  ['with a space in its name', { command: 'true', env: { KEY: '${user:my key}' } }, badName],
  ['and one process', { command: 'true', env: { KEY: key }, isolation: 'shared' }, /"isolation"/],
  ['and OAuth', { url, headers: { 'X-Key': key }, oauth: { client_id: 'node' } }, /both "oauth"/],
])
  test(`an entry with a user's secret ${fault} is refused with the cause`, async (t) => {
    const box = new Sandbox(t);
    const node = await box.listen();
    const { port } = await remote(box, keyedHandler);
    const placed = { ...entry, url: entry.url?.replace('/mcp', `:${port}/mcp`) };
    const { stderr } = await box.run(['import', box.writeFleet({ bad: placed })], { status: 1 });
    assert.match(stderr, cause);
    assert.deepEqual((await node.fleet()).servers, []);
  });
