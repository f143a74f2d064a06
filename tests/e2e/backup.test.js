import assert from 'node:assert/strict';
import {
  existsSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { deflateSync, inflateSync } from 'node:zlib';
import { connect, connectListeners, expectNotices, failureOf } from './support/clients.js';
import { idsOf } from './support/graph.js';
import { loggedIn, serveGuarded, User } from './support/logins.js';
import { isAlive } from './support/processes.js';
import { Sandbox } from './support/sandbox.js';
import { quick, scripted, Scripted } from './support/servers.js';
import { restart, tokenFor } from './support/team.js';
import { until } from './support/wait.js';

const secrets = {
  entry: 'secret-of-the-entry',
  user: 'secret-of-the-cook',
  service: 'secret-of-the-service',
};
const keyOf = (box) => join(box.data, 'secret.key');
const restoreWithKey = (box, file, old) =>
  box.run(['restore', file, '--secret-key-file', keyOf(old)]);

/** A node with one thing of each kind, and its backup. */
async function serveAndBackUp(t) {
  const box = new Sandbox(t);
  const mail = new Scripted(box, 'mail', { tools: ['send'] });
  const fleet = {
    mcpServers: {
      keyed: {
        ...scripted(box, 'keyed'),
        env: { OWN: secrets.entry, KEY: '${user:KEY}' },
        unconfined: true,
      },
      mail: { ...mail.entry, pin: true },
    },
    profiles: { crew: { deny: ['keyed__echo'] } },
    widgets: { outbox: { server: 'mail', tool: 'send', allow: true } },
    services: { db: { url: `postgres://db.example/${secrets.service}`, depends_on: ['disk'] } },
    devices: { disk: {} },
  };
  const node = await box.listen();
  await box.run(['import', box.write('fleet.json', fleet)]);
  const cook = await User.create(box, 'cook');
  await storeKey(cook, secrets.user);
  const file = box.path('fleet.backup');
  await box.run(['backup', file]);
  return { box, node, mail, cook, file, exported: await exportOf(box) };
}

const exportOf = async (box) => JSON.parse((await box.run(['export', '--secrets'])).stdout);

async function storeKey(user, KEY) {
  const { status, text } = await user.http('PUT', '/api/logins/keyed', { secrets: { KEY } });
  assert.equal(status, 200, text);
}

/** Checks by using them that the node of `box` has all the things of `serveAndBackUp`. */
async function assertWhole(box, { cook: { token }, exported }) {
  assert.deepEqual(await exportOf(box), exported);
  const cook = new User(box, 'cook', token);
  const { env } = JSON.parse(await cook.text('keyed__whoami'));
  assert.deepEqual([env.OWN, env.KEY], [secrets.entry, secrets.user]);
  await until('the cook is listed what the profile allows', async () =>
    isDeepStrictEqual(await cook.toolNames(), ['keyed__whoami', 'mail__send']),
  );
  assert.equal((await box.node.http('POST', '/api/widgets/outbox')).json.content[0].text, 'send');
  await until('the graph has the services', async () => {
    const ids = idsOf((await box.node.http('GET', '/graph')).json);
    return ids.includes('service:db') && ids.includes('device:disk');
  });
}

/** The records of a backup, as docs/catalog.md describes them, and a way to pack others. */
function unpack(file) {
  const bytes = readFileSync(file);
  const [head, title] = bytes.toString('latin1').match(/^(.*\n)\d+\n/);
  return {
    records: inflateSync(bytes.subarray(head.length)).toString('latin1'),
    pack: (text) =>
      Buffer.concat([
        Buffer.from(`${title}${text.length}\n`),
        deflateSync(Buffer.from(text, 'latin1')),
      ]),
  };
}

test('a restore undoes each change in one generation, and leaves sessions and other servers be', async (t) => {
  const box = new Sandbox(t);
  const entry = (name, env) => ({
    ...scripted(box, name, { tools: ['hold', 'whoami'] }),
    isolation: 'principal',
    env,
  });
  const before = {
    same: entry('same'),
    changed: entry('changed', { V: '1' }),
    gone: entry('gone'),
  };
  const node = await box.serve(before);
  await box.run(['backup', 'fleet.backup']);
  const after = { same: before.same, changed: entry('changed', { V: '2' }), new: entry('new') };
  await box.run(['import', '--prune', box.writeFleet(after)]);
  const clients = await connectListeners(box);
  const processOf = (server) => clients[0].json(`${server}__whoami`);
  const [same, changed, added] = await Promise.all(Object.keys(after).map(processOf));
  const held = clients[0].text('same__hold', { file: box.path('released') });
  const { generation } = await node.stamp();

  let stdout;
  await expectNotices(clients, ['tools'], async () => {
    ({ stdout } = await box.run(['restore', 'fleet.backup']));
  });
  assert.deepEqual(stdout.split('\n').slice(0, 4), [
    'new: removed',
    'changed: updated',
    'gone: added',
    `Restored as generation ${generation + 1}; 1 server stayed the same.`,
  ]);
  box.write('released');
  assert.equal(await held, 'released');
  for (const client of clients)
    assert.deepEqual(
      await client.toolNames(),
      ['changed', 'gone', 'same'].flatMap((name) => [`${name}__hold`, `${name}__whoami`]),
    );
  assert.equal((await processOf('same')).pid, same.pid);
  assert.equal((await processOf('changed')).env.V, '1');
  await until('the other processes end', () => ![changed.pid, added.pid].some(isAlive));
});

test('all that was removed comes back, and is there after a restart', async (t) => {
  const saved = await serveAndBackUp(t);
  const { box, node, cook, file } = saved;
  await box.run(['token', 'revoke', 'cook']);
  await box.run(['import', '--prune', box.writeFleet({ other: quick(box.path('journal')) })]);
  assert.deepEqual(Object.keys(await exportOf(box)), ['mcpServers']);
  assert.equal((await cook.http('GET', '/api/me')).status, 401);
  const late = await tokenFor(node, 'late', { profile: 'default' });
  const session = await node.openSession(late);
  const stream = await node.follow('/mcp', { token: late, headers: session });

  const { stdout } = await box.run(['restore', file]);
  for (const line of ['profile crew: added', 'token cook: added', 'token late: removed'])
    assert.ok(stdout.includes(line), stdout);
  assert.match(stdout, /widget outbox: added\nservices of .*fleet\.json: added/);
  assert.equal((await node.http('GET', '/api/me', { token: late })).status, 401);
  await until("the later token's stream ends", () => stream.hasEnded);
  await assertWhole(box, saved);
  await restart(box);
  await assertWhole(box, saved);
});

test('restoring what is served changes nothing, and keeps a newer login', async (t) => {
  const { box, node, cook, file } = await serveAndBackUp(t);
  await storeKey(cook, 'newer');
  const stamp = await node.stamp();
  const { stdout } = await box.run(['restore', file]);
  assert.match(stdout, /^Restored as generation \d+; 2 servers stayed the same/);
  assert.deepEqual(await node.stamp(), stamp);
  assert.equal(JSON.parse(await cook.text('keyed__whoami')).env.KEY, 'newer');
});

test('a tool that was approved after the backup is held again', async (t) => {
  const { box, mail, file } = await serveAndBackUp(t);
  mail.rewrite({ tools: ['send', 'forward'] });
  await box.run(['refresh', 'mail']);
  await box.run(['approve', 'mail']);
  const client = await connect(box);
  assert.equal(await client.text('mail__forward'), 'forward');
  await box.run(['restore', file]);
  assert.equal(failureOf(await client.call('mail__forward')).code, 'tool-quarantined');
  assert.equal(await client.text('mail__send'), 'send');
});

test("a node with another key needs the backup's key once, and keeps its own", async (t) => {
  const saved = await serveAndBackUp(t);
  const other = new Sandbox(t);
  const node = await other.listen();
  const [stamp, ownKey] = [await node.stamp(), readFileSync(keyOf(other), 'utf8')];
  for (const [args, cause] of [
    [[], /another key.*--secret-key-file/],
    [['--secret-key-file', keyOf(other)], /another key/],
    [['--secret-key-file', other.write('short.key', 'c2hvcnQ=')], /short\.key/],
    [['--secret-key-file', 'missing.key'], /missing\.key/],
  ])
    assert.match((await other.run(['restore', saved.file, ...args], { status: 1 })).stderr, cause);
  assert.deepEqual(await node.stamp(), stamp);

  const { stdout } = await restoreWithKey(other, saved.file, saved.box);
  assert.ok(stdout.includes(`own key, in ${keyOf(other)}`), stdout);
  await restart(other);
  assert.equal(readFileSync(keyOf(other), 'utf8'), ownKey);
  await assertWhole(other, saved);
  assert.equal((await other.node.http('GET', '/api/me', { token: saved.node.token })).status, 401);
});

test('a restore starts a node where the store has been moved aside', async (t) => {
  const saved = await serveAndBackUp(t);
  const { box, node, file } = saved;
  await node.kill();
  renameSync(join(box.data, 'store'), box.path('aside'));
  await box.run(['restore', file]);
  await box.run(['stop']);
  await box.listen();
  await assertWhole(box, saved);
});

test('a grant works on a node that was restored into a fresh data directory', async (t) => {
  const { box, provider } = await serveGuarded(t);
  const cook = await loggedIn(box, 'cook');
  const answer = await cook.text('wiki__whoami');
  await box.run(['backup', box.path('fleet.backup')]);
  const { access_token, refresh_token } = provider.exchanges.at(-1);
  for (const token of [access_token, refresh_token])
    assert.ok(!unpack(box.path('fleet.backup')).records.includes(token));

  const fresh = new Sandbox(t);
  await restoreWithKey(fresh, box.path('fleet.backup'), box);
  await fresh.run(['stop']);
  await fresh.listen();
  assert.equal(await new User(fresh, 'cook', cook.token).text('wiki__whoami'), answer);
  assert.deepEqual(provider.history, ['authorization_code']);
});

test('a backup is private, holds no secret in plain text, and says where the key is', async (t) => {
  const { box, node, cook, file } = await serveAndBackUp(t);
  const { stdout } = await box.run(['backup', file]);
  assert.match(stdout, /does not hold the secret key/);
  assert.ok(stdout.includes(keyOf(box)), stdout);
  assert.equal(statSync(file).mode & 0o777, 0o600);
  const { records } = unpack(file);
  assert.match(records, /credentials\/cook keyed.*registration\/mail.*token\/cook/s);
  const key = readFileSync(keyOf(box), 'utf8').trim();
  for (const secret of [...Object.values(secrets), cook.token, node.token, key])
    assert.ok(!records.includes(secret), secret);
});

test('a damaged, cut, foreign or newer file is refused, and changes nothing', async (t) => {
  const { box, node, file } = await serveAndBackUp(t);
  const whole = readFileSync(file);
  const { records, pack } = unpack(file);
  const changed = (from, to) => pack(records.replace(from, to));
  const flipped = (at) => whole.map((byte, index) => (index === at ? byte ^ 4 : byte));
  await box.run(['remove', 'mail']);
  const [stamp, exported] = [await node.stamp(), await exportOf(box)];
  const restore = (bytes, options) => {
    writeFileSync(file, bytes);
    return box.run(['restore', file], options);
  };
  for (const [bytes, cause] of [
    ['', /no file of: fleetgate backup/],
    [JSON.stringify(exported), /no file of: fleetgate backup/],
    [whole.subarray(0, 19), /cut short/],
    [whole.subarray(0, whole.length / 2), /cut short/],
    [whole.subarray(0, -1), /cut short/],
    [flipped(whole.length >> 1), /damaged/],
    [flipped(whole.length - 1), /damaged/],
    [changed(/(content\/.*?)"object"/s, '$1"string"'), /do not match their digests/],
    [changed(/(?<="sealed":")..../, 'AAAA'), /do not match their digests/],
    [Buffer.concat([Buffer.from('Fleetgate backup 999'), whole.subarray(18)]), /999.*upgrade/],
  ]) {
    const { stderr } = await restore(bytes, { status: 1 });
    assert.match(stderr, /nothing was restored/);
    assert.match(stderr, cause);
  }
  assert.deepEqual([await node.stamp(), await exportOf(box)], [stamp, exported]);
  assert.match((await restore(pack(records))).stdout, /^mail: added/);
});

test('a backup replaces an earlier one, and no other file', async (t) => {
  const box = new Sandbox(t);
  const file = box.path('fleet.backup');
  assert.match((await box.run(['backup', file], { status: 1 })).stderr, /no node/i);
  assert.ok(!existsSync(file));
  const node = await box.listen();
  await box.run(['backup', file]);
  await tokenFor(node, 'late', { profile: 'default' });
  assert.equal((await box.json(['backup', file])).bytes, statSync(file).size);
  assert.match(unpack(file).records, /token\/late/);

  const notes = box.write('notes.txt', 'mine');
  const key = readFileSync(keyOf(box), 'utf8');
  symlinkSync(notes, box.path('link'));
  for (const path of [notes, keyOf(box), box.path('link'), box.home])
    assert.match((await box.run(['backup', path], { status: 1 })).stderr, /is no backup/);
  assert.deepEqual([readFileSync(notes, 'utf8'), readFileSync(keyOf(box), 'utf8')], ['mine', key]);
  assert.match((await box.run(['backup', 'no/such/file'], { status: 1 })).stderr, /no\/such/);
});

test('an admin may make a backup, and only the owner may restore one', async (t) => {
  const box = new Sandbox(t);
  const roles = ['none', 'viewer', 'operator', 'admin'];
  const node = await box.listen();
  const profiles = Object.fromEntries(roles.map((role) => [role, { role }]));
  await box.run(['import', box.write('profiles.json', { profiles })]);
  const tokens = [null, ...(await Promise.all(roles.map((role) => tokenFor(node, role))))];
  await box.run(['backup', box.path('fleet.backup')]);
  const body = readFileSync(box.path('fleet.backup'));
  const statuses = (ask) => Promise.all([...tokens, node.token].map(ask));
  assert.deepEqual(
    await statuses(async (token) => (await node.http('GET', '/api/backup', { token })).status),
    [401, 403, 403, 403, 200, 200],
  );
  assert.deepEqual(
    await statuses(async (token) => {
      const headers = token ? { authorization: `Bearer ${token}` } : {};
      return (await fetch(`${node.origin}/api/restore`, { method: 'POST', headers, body })).status;
    }),
    [401, 403, 403, 403, 403, 200],
  );
});
