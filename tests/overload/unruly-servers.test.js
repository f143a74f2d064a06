import assert from 'node:assert/strict';
import { test } from 'node:test';
import { remote } from '../e2e/support/servers.js';
import { unrulyHandler } from './servers/unruly-http.js';
import { callOf, RawClient } from './support/raw-client.js';
import { Trial, unruly } from './support/trial.js';

const notices = {
  'log messages': ['notifications/message', { level: 'error', data: 'x'.repeat(100) }],
  'progress reports': ['notifications/progress', { progress: 1 }],
  'list changes': ['notifications/tools/list_changed', {}],
};

for (const [kind, [method, params]] of Object.entries(notices))
  test(`a flood of ${kind} does not pile up, and its call is answered`, async (t) => {
    const trial = new Trial(t, { capMib: 100 });
    const node = await trial.begin({ unruly });
    const caller = await RawClient.open(trial.box);
    const args = { method, params, mebibytes: 16 };
    await caller.send(callOf(node, 'unruly__chatter', args, { progressToken: 'p' }));
    await trial.until('the call is answered', () => caller.tail.includes('chattered'));
    await trial.end();
  });

test('an endless line on stdout fails its call, and the server starts again', async (t) => {
  const trial = new Trial(t, { capMib: 400 });
  const node = await trial.begin({ unruly });
  const caller = await RawClient.open(trial.box);
  await caller.send(callOf(node, 'unruly__drone', { mebibytes: 1024 }));
  await trial.until('the call fails', () => caller.refusal);
  assert.match(caller.tail, /sent a message of more than 128 MiB/);
  trial.noteRefusals([caller]);
  assert.equal(await trial.client.text('unruly__echo', { text: 'again' }), 'again');
  await trial.end();
});

test('an endless line on stderr is dropped, and the log says so', async (t) => {
  const trial = new Trial(t, { capMib: 60 });
  const node = await trial.begin({ unruly });
  const result = await trial.client.call('unruly__drone', { mebibytes: 256, toStderr: true });
  assert.deepEqual(result.content, []);
  const { lines } = (await node.http('GET', '/api/servers/unruly/log')).json;
  assert.ok(lines.join().includes('a line too long to keep'), lines.join());
  await trial.end();
});

test('endless events on 16 streams of a remote server fail their calls', async (t) => {
  const trial = new Trial(t, { capMib: 1000 });
  const { url } = await remote(trial.box, unrulyHandler);
  const node = await trial.begin({ unruly: { url } });
  const call = callOf(node, 'unruly__drone', { mebibytes: 1024 });
  const callers = await RawClient.crowd(trial.box, 16, () => call);
  await trial.until('all calls fail', () => callers.every(({ refusal }) => refusal));
  for (const { refusal } of callers) assert.equal(refusal.code, 'too-large');
  trial.noteRefusals(callers);
  await trial.end();
});
