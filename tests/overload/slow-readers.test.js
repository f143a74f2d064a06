import assert from 'node:assert/strict';
import { test } from 'node:test';
import { callOf, RawClient } from './support/raw-client.js';
import { Trial, unruly } from './support/trial.js';
import { mebibyte } from './support/usage.js';

const answersOf = async (node) =>
  (await node.http('GET', '/metrics')).text.match(/calls_total\{server="unruly".*\} (\d+)/)?.[1];

test('of clients that leave 768 MiB of results unread, some are cut off, and no reader is', async (t) => {
  const trial = new Trial(t, { capMib: 850 });
  const node = await trial.begin({ unruly });
  const call = callOf(node, 'unruly__fill', { mebibytes: 16 });
  const idlers = await RawClient.crowd(trial.box, 48, () => call, { reads: false });
  await trial.until('all are answered', async () => (await answersOf(node)) === '48');

  const bytes = 24 * mebibyte;
  const members = `"arguments":{"bytes":${bytes}}`;
  const { json } = await node.mcp('tools/call', { name: 'sound__fill', members });
  assert.equal(json.result.content[0].text.length, bytes);

  for (const idler of idlers) idler.read();
  const isWhole = ({ bytesRead }) => bytesRead > 16 * mebibyte;
  await trial.until('each has its result or its end', () =>
    idlers.every((idler) => idler.isClosed || isWhole(idler)),
  );
  const cutOff = idlers.filter((idler) => !isWhole(idler));
  t.diagnostic(`${cutOff.length} cut off`);
  assert.ok(cutOff.length > 0);
  await trial.end();
});

test('a client that reads none of its progress is cut off, and its call is dropped', async (t) => {
  const trial = new Trial(t, { capMib: 600 });
  const node = await trial.begin({ unruly });
  const params = { progress: 1, message: 'x'.repeat(2000) };
  const args = { method: 'notifications/progress', params, mebibytes: 320 };
  const idler = await RawClient.open(trial.box, { reads: false });
  await idler.send(callOf(node, 'unruly__chatter', args, { progressToken: 'p' }));
  await trial.until('the call has ended', () => answersOf(node));

  idler.read();
  await trial.until('the connection ends', () => idler.isClosed);
  assert.match(idler.tail, /notifications\/progress/);
  assert.doesNotMatch(idler.tail, /chattered/);
  await trial.end();
});

test('a client that goes on calling and reads no answer is told to read first', async (t) => {
  const trial = new Trial(t, { capMib: 100 });
  const node = await trial.begin({ unruly });
  const call = callOf(node, 'unruly__fill', { mebibytes: 1 });
  const idler = await RawClient.open(trial.box, { reads: false });
  await idler.send(Buffer.concat(Array(200).fill(call)));
  await trial.until('the node answers no more', async () => {
    const before = await answersOf(node);
    await trial.servesBystander();
    return before > 4 && before === (await answersOf(node));
  });

  idler.read();
  await trial.until('the connection ends', () => idler.isClosed);
  assert.deepEqual(idler.refusal, { code: 'rate-limited', retryable: true });
  await trial.end();
});
