import assert from 'node:assert/strict';
import { test } from 'node:test';
import { greeting, requestText } from '../e2e/support/node.js';
import { Scripted } from '../e2e/support/servers.js';
import { callOf, headOf, RawClient } from './support/raw-client.js';
import { Trial } from './support/trial.js';
import { mebibyte } from './support/usage.js';

const busy = { code: 'child-busy', retryable: true };

/** Begins with a server `frozen`, which has one call and reads no more until the file `thaw` exists. */
async function beginFrozen(trial) {
  const frozen = new Scripted(trial.box, 'frozen', { tools: ['freeze', 'measure'] });
  const node = await trial.begin({ frozen: frozen.entry });
  const client = await RawClient.open(trial.box);
  await client.send(callOf(node, 'frozen__freeze', { file: trial.box.path('thaw') }));
  await frozen.sees('call freeze');
  return node;
}

test('of 5 times the calls that a child can hold, the excess is refused and the rest answered', async (t) => {
  const capacity = 64 + 1024;
  const trial = new Trial(t, { capMib: 150 });
  const node = await beginFrozen(trial);
  const call = callOf(node, 'frozen__measure', { text: 'four' });
  const clients = await RawClient.crowd(trial.box, 5 * capacity - 1, () => call);
  const refused = () => clients.filter(({ refusal }) => refusal);
  await trial.until('the excess is refused', () => refused().length === 4 * capacity);
  for (const { refusal } of refused()) assert.deepEqual(refusal, busy);
  trial.noteRefusals(refused());
  await trial.servesBystander();

  trial.box.write('thaw');
  const answered = () => clients.filter(({ tail }) => tail.includes('"text":"4"'));
  await trial.until('the rest are answered', () => answered().length === capacity - 1);
  await trial.end();
});

test('of 5 times the bytes that a child can hold, the excess is refused', async (t) => {
  const trial = new Trial(t, { capMib: 400 });
  const node = await beginFrozen(trial);
  const call = callOf(node, 'frozen__measure', { text: 'x'.repeat(8 * mebibyte) });
  const clients = [];
  while (clients.length < 160) {
    clients.push(await RawClient.open(trial.box));
    await clients.at(-1).send(call);
  }
  const refused = () => clients.filter(({ refusal }) => refusal);
  await trial.until('the excess is refused', () => refused().length >= 128);
  for (const { refusal } of refused()) assert.deepEqual(refusal, busy);
  trial.noteRefusals(refused());
  await trial.end();
});

test('twice the sessions that a node keeps displace only idle ones', async (t) => {
  const trial = new Trial(t, { capMib: 300 });
  const node = await trial.begin();
  const [idle, listening] = [await node.openSession(), await node.openSession()];
  await node.follow('/mcp', { headers: listening });
  const opening = (id) => {
    const body = requestText(id, 'initialize', greeting);
    return headOf(node, body.length) + body;
  };
  const openings = Buffer.from(opening(0).repeat(1999) + opening('"last"'));
  const clients = await RawClient.crowd(trial.box, 16, () => openings);
  await trial.until('all are answered', () => clients.every(({ tail }) => tail.includes('"last"')));

  const ping = (headers) => node.http('POST', '/mcp', { headers, body: requestText(1, 'ping') });
  assert.deepEqual([(await ping(idle)).status, (await ping(listening)).status], [404, 200]);
  await trial.end();
});
