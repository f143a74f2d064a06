import assert from 'node:assert/strict';
import { test } from 'node:test';
import { callOf, headOf, RawClient } from './support/raw-client.js';
import { Trial } from './support/trial.js';
import { mebibyte, usageOf } from './support/usage.js';

const openHead = (bytes) => `POST /mcp HTTP/1.1\r\nx-padding: ${'x'.repeat(bytes)}`;

test('1,000 heads that never end take little, and those that pass the limit are too-large', async (t) => {
  const trial = new Trial(t, { capMib: 250 });
  const node = await trial.begin();
  const before = usageOf(node.pid).descriptors;
  const stalled = await RawClient.crowd(trial.box, 1000, () => openHead(60_000));
  const endless = await RawClient.crowd(trial.box, 100, () => openHead(100_000));
  await trial.until('the endless are refused', () => endless.every(({ refusal }) => refusal));
  for (const { refusal } of endless) assert.equal(refusal.code, 'too-large');
  trial.noteRefusals(endless);
  await trial.servesBystander();

  for (const client of stalled) client.vanish();
  await trial.until('all are closed', () => usageOf(node.pid).descriptors < before + 10);
  await trial.end();
});

test('of 64 large bodies that never end, most are refused, and the room comes back', async (t) => {
  const trial = new Trial(t, { capMib: 500 });
  const node = await trial.begin();
  const head = headOf(node, 30 * mebibyte + 1);
  const unfinished = Buffer.concat([Buffer.from(head), Buffer.alloc(30 * mebibyte, ' ')]);
  const clients = await RawClient.crowd(trial.box, 64, () => unfinished);
  await trial.until('all have sent', () => clients.every(({ hasSent }) => hasSent));
  const refused = () => clients.filter(({ refusal }) => refusal);
  await trial.until('most are refused', () => refused().length > 32);
  for (const { refusal } of refused()) assert.equal(refusal.retryable, true);
  trial.noteRefusals(refused());
  await trial.servesBystander();

  for (const client of clients) client.vanish();
  await trial.servesBystander();
  const sound = await RawClient.open(trial.box);
  await sound.send(callOf(node, 'sound__measure', { text: 'x'.repeat(30_000_000) }));
  await trial.until('a large call is answered', () => sound.tail.endsWith('}'));
  assert.match(sound.tail, /"text":"30000000"/);
  await trial.end();
});
