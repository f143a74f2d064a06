import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failureOf } from '../e2e/support/clients.js';
import { scripted } from '../e2e/support/servers.js';
import { callOf, RawClient } from './support/raw-client.js';
import { Trial } from './support/trial.js';
import { usageOf } from './support/usage.js';

const descriptors = 256;

/** The server `late` has no process until it is called. */
function begin(trial, options) {
  const late = scripted(trial.box, 'late');
  const slow = scripted(trial.box, 'slow', { tools: ['sleep'] });
  return trial.begin({ late, slow }, { descriptors, ...options });
}

async function assertStartsChild({ client }) {
  assert.equal(await client.text('late__echo', { text: 'started' }), 'started');
}

async function assertStoresChange(node) {
  const made = await node.http('POST', '/api/tokens', { body: { name: 'ada' } });
  assert.equal(made.status, 201, made.text);
}

async function assertAuditIsWhole(node) {
  assert.equal((await node.http('GET', '/api/audit')).json.lost, 0);
}

for (const [stage, opening, tls] of [
  ['head', 'POST /mcp HT', false],
  ['TLS handshake', '\x16\x03\x01', true],
])
  test(`strangers who stall in their ${stage} shut out no client, child or record`, async (t) => {
    const trial = new Trial(t, { capMib: 100 });
    const node = await begin(trial, { tls });
    // While they come, a new connection of the bystander's looks like one of theirs.
    await trial.withoutRoom(async () => {
      const strangers = await RawClient.crowd(trial.box, 5 * descriptors, () => opening);
      const turnedAway = () => strangers.filter(({ isClosed }) => isClosed);
      await trial.until('the excess is closed', () => turnedAway().length >= 4 * descriptors);
    });
    await trial.servesBystander();

    await assertStartsChild(trial);
    await assertStoresChange(node);
    await assertAuditIsWhole(node);
    await trial.end();
  });

test('while callers hold all connections, more are refused, and children still start', async (t) => {
  const trial = new Trial(t, { capMib: 100 });
  const node = await begin(trial);
  const call = callOf(node, 'slow__sleep', { ms: 600_000 });
  await trial.withoutRoom(async () => {
    const callers = await RawClient.crowd(trial.box, 5 * descriptors, () => call);
    const refused = () => callers.filter(({ refusal }) => refusal);
    await trial.until('the excess is refused', () => refused().length >= 4 * descriptors);
    for (const { refusal } of refused()) assert.equal(refusal.retryable, true);
    trial.noteRefusals(refused());
    await assertStartsChild(trial);

    for (const caller of callers) caller.vanish();
    await trial.until('all are closed', () => usageOf(node.pid).descriptors < descriptors / 2);
  });
  await assertAuditIsWhole(node);
  await trial.end();
});

test('with no descriptor left, running children serve, and all else mends afterwards', async (t) => {
  const trial = new Trial(t, { capMib: 100 });
  const node = await begin(trial);
  const allow = (count) =>
    trial.box.run([`--pid=${node.pid}`, `--nofile=${count}:`], { command: 'prlimit' });
  await trial.withoutRoom(async () => {
    await allow(3);
    const failure = failureOf(await trial.client.call('late__echo', { text: 'too soon' }));
    assert.deepEqual([failure.code, failure.retryable], ['child-unavailable', true]);
    assert.match(failure.message, /Too many open files/);
    await trial.servesBystander();
    await allow(descriptors);
  });

  await trial.until('the child starts', async () => {
    return !(await trial.client.call('late__echo', { text: 'now' })).isError;
  });
  await assertStoresChange(node);
  await trial.end();
});
