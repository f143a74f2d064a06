import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { connect, failureOf } from './support/clients.js';
import { isAlive, signal } from './support/processes.js';
import { Sandbox } from './support/sandbox.js';
import { Scripted, scripted } from './support/servers.js';
import { until } from './support/wait.js';

const pidOf = async (client, server) => (await client.json(`${server}__whoami`)).pid;
const endOf = (pid) => until(`process ${pid} ends`, () => !isAlive(pid));

function kindOf(result) {
  const { code, delivered, retryable } = failureOf(result);
  return { code, delivered, retryable };
}

// These tests mostly wait for the node's timers, and parking alone takes 18 s, so they overlap.
describe('supervision', { concurrency: 3 }, () => {
  test('a child that keeps crashing is parked and refuses calls, until a restart', async (t) => {
    const box = new Sandbox(t);
    const tools = ['crash', 'echo'];
    const frail = new Scripted(box, 'frail', { tools });
    const node = await box.serve({ frail: frail.entry });
    const client = await connect(box);
    await client.text('frail__echo', { text: 'sound' });
    const starts = frail.count('start');
    frail.rewrite({ tools, exitsOn: 'initialize' });
    await client.call('frail__crash');

    await node.childWith('frail', { state: 'parked', restarts: 5, pid: null });
    const refusal = await client.call('frail__echo', { text: 'parked' });
    assert.deepEqual(kindOf(refusal), {
      code: 'child-unavailable',
      delivered: false,
      retryable: true,
    });
    assert.match(failureOf(refusal).message, /parked.*fleetgate restart frail/);
    assert.equal(frail.count('start'), starts + 5);
    assert.deepEqual(await client.toolNames(), ['frail__crash', 'frail__echo']);

    frail.rewrite({ tools });
    await box.run(['restart', 'frail']);
    assert.equal((await node.actors('child'))[0].state, 'running');
    assert.equal(await client.text('frail__echo', { text: 'mended' }), 'mended');
  });

  test('a crash fails the call at the server as delivered, and a queued one as not', async (t) => {
    const box = new Sandbox(t);
    const a = new Scripted(box, 'a', { tools: ['echo', 'hold', 'whoami'] });
    const node = await box.serve({ a: { ...a.entry, max_concurrency: 1 } });
    const client = await connect(box);
    const sent = client.call('a__hold', { file: box.path('never') });
    await a.sees('call hold');
    const queued = client.call('a__echo', { text: 'queued' });
    const { pid } = await node.childWith('a', { open_calls: 2 });

    signal(pid, 'SIGKILL');
    const code = 'child-unavailable';
    assert.deepEqual(kindOf(await sent), { code, delivered: true, retryable: false });
    assert.deepEqual(kindOf(await queued), { code, delivered: false, retryable: true });
    assert.notEqual(await pidOf(client, 'a'), pid);
    assert.deepEqual([a.count('call hold'), a.count('call echo')], [1, 0]);
  });

  test('a crashed child starts again without a call', async (t) => {
    const box = new Sandbox(t);
    const node = await box.serve({ a: scripted(box, 'a', { tools: ['crash', 'whoami'] }) });
    const client = await connect(box);
    await client.call('a__crash');
    const child = await node.childWith('a', { state: 'running', restarts: 1 });
    assert.match(child.last_error.message, /status 3/);
    assert.equal(await pidOf(client, 'a'), child.pid);
  });

  test('a call that comes during a restart waits for the new process', async (t) => {
    const box = new Sandbox(t);
    const tools = ['crash', 'echo'];
    const a = new Scripted(box, 'a', { tools });
    const node = await box.serve({ a: a.entry });
    const client = await connect(box);
    await client.text('a__echo', { text: 'first' });
    a.rewrite({ tools, greetAfter: box.path('greet') });
    await client.call('a__crash');

    const waiting = client.text('a__echo', { text: 'patient' });
    await node.childWith('a', { state: 'starting', open_calls: 1 });
    box.write('greet');
    assert.equal(await waiting, 'patient');
  });

  test('restart lets a call at the server finish, and gives later ones a new process', async (t) => {
    const box = new Sandbox(t);
    const a = new Scripted(box, 'a', { tools: ['hold', 'whoami'] });
    const node = await box.serve({ a: a.entry });
    const client = await connect(box);
    const held = client.text('a__hold', { file: box.path('release') });
    await a.sees('call hold');

    const restart = box.run(['restart', 'a']);
    const { pid } = await node.childWith('a', { state: 'draining' });
    const later = pidOf(client, 'a');
    box.write('release');
    assert.equal(await held, 'released');
    assert.notEqual(await later, pid);
    await restart;
    await endOf(pid);
  });

  test('five time-outs in a row open the breaker of that child alone', async (t) => {
    const box = new Sandbox(t);
    const slow = new Scripted(box, 'slow', { tools: ['echo', 'hold'] });
    const node = await box.serve({
      slow: { ...slow.entry, timeout_s: 2 },
      sound: scripted(box, 'sound'),
    });
    const client = await connect(box);
    // The start counts against timeout_s, and may outlast it on a busy machine.
    await until('slow runs', async () => !(await client.call('slow__echo', { text: '' })).isError);
    const echoes = slow.count('call echo');
    const hold = () => client.call('slow__hold', { file: box.path('never') });
    for (const result of await Promise.all(Array.from({ length: 5 }, hold)))
      assert.equal(failureOf(result).code, 'child-timeout');

    const refusal = kindOf(await client.call('slow__echo', { text: 'refused' }));
    assert.deepEqual(refusal, { code: 'circuit-open', delivered: false, retryable: true });
    assert.equal((await node.actors('child'))[0].state, 'circuit-open');
    assert.equal(await client.text('sound__echo', { text: 'unharmed' }), 'unharmed');
    assert.equal(slow.count('call echo'), echoes);
  });

  test('progress extends timeout_s up to max_timeout_s, and then the server is told', async (t) => {
    const box = new Sandbox(t);
    const a = new Scripted(box, 'a', { tools: ['echo', 'plod'] });
    await box.serve({ a: { ...a.entry, timeout_s: 2, max_timeout_s: 6 } });
    const client = await connect(box);
    await until('a runs', async () => !(await client.call('a__echo', { text: '' })).isError);
    const watched = { onprogress() {} };
    // Shorter than the default of ten times timeout_s, so only max_timeout_s can cut it off.
    const tooLong = client.call('a__plod', { ms: 15_000 }, watched);
    assert.equal(await client.text('a__plod', { ms: 3000 }, watched), 'arrived');

    const failure = failureOf(await tooLong);
    assert.deepEqual([failure.code, failure.delivered], ['child-timeout', true]);
    assert.match(failure.message, /max_timeout_s/);
    await a.sees('notifications/cancelled');
  });

  test('idle_stop_s stops only an unused child, whose tools stay listed and callable', async (t) => {
    const box = new Sandbox(t);
    const tools = ['sleep', 'whoami'];
    const node = await box.serve({
      napper: { ...scripted(box, 'napper', { tools }), idle_stop_s: 1 },
      steady: scripted(box, 'steady'),
    });
    const client = await connect(box, { era: 'modern' });
    const [listed, stamp] = [await client.toolNames(), await node.stamp()];
    const steady = await pidOf(client, 'steady');
    const sleeping = client.text('napper__sleep', { ms: 2000 });
    const { pid } = await node.childWith('napper', { state: 'running', open_calls: 1 });
    assert.equal(await sleeping, 'slept');

    await endOf(pid);
    assert.deepEqual(await client.toolNames(), listed);
    assert.notEqual(await pidOf(client, 'napper'), pid);
    assert.equal(await pidOf(client, 'steady'), steady);
    assert.deepEqual(await node.stamp(), stamp);
  });

  test('idle_stop_s and max_timeout_s outlast the node, and are exported', async (t) => {
    const box = new Sandbox(t);
    const entry = { ...scripted(box, 'a'), idle_stop_s: 90, max_timeout_s: 400 };
    await (await box.serve({ a: entry })).kill();
    await box.listen();
    const { a } = JSON.parse((await box.run(['export'])).stdout).mcpServers;
    assert.deepEqual([a.idle_stop_s, a.max_timeout_s], [90, 400]);
  });

  const busy = { code: 'child-busy', delivered: false, retryable: true };

  test('--max-children refuses a call that needs one more, until a child stops', async (t) => {
    const box = new Sandbox(t);
    const a = { ...scripted(box, 'a'), isolation: 'session' };
    await box.serve({ a }, { args: ['--max-children', '2'] });
    const [first, second, third] = await Promise.all([1, 2, 3].map(() => connect(box)));
    await Promise.all([pidOf(first, 'a'), pidOf(second, 'a')]);

    const refusal = await third.call('a__whoami');
    assert.deepEqual(kindOf(refusal), busy);
    assert.match(failureOf(refusal).message, /--max-children/);
    assert.equal(await second.text('a__echo', { text: 'still served' }), 'still served');
    await first.close();
    await until('there is room', async () => !(await third.call('a__whoami')).isError);
  });

  test('--max-principal-children binds each principal apart, and spares shared ones', async (t) => {
    const box = new Sandbox(t);
    const entry = scripted(box, 'any');
    await box.serve(
      { a: entry, b: entry, common: { ...entry, isolation: 'shared' } },
      { args: ['--max-principal-children', '1'] },
    );
    const guest = await connect(box, { token: await box.createToken('guest') });
    await pidOf(guest, 'a');

    const refusal = await guest.call('b__whoami');
    assert.deepEqual(kindOf(refusal), busy);
    assert.match(failureOf(refusal).message, /--max-principal-children/);
    assert.equal(await guest.text('common__echo', { text: 'shared' }), 'shared');
    assert.equal(await (await connect(box)).text('b__echo', { text: 'owner' }), 'owner');
  });

  test('--session-idle ends an abandoned session and its child, but not one with a stream', async (t) => {
    const box = new Sandbox(t);
    const a = { ...scripted(box, 'a'), isolation: 'session' };
    const node = await box.serve({ a }, { args: ['--session-idle', '3'] });
    const listener = await (await connect(box)).listen();
    const kept = await pidOf(listener, 'a');
    const leaver = await connect(box);
    const abandoned = await pidOf(leaver, 'a');
    const headers = { 'mcp-session-id': leaver.transport.sessionId };
    await leaver.sdk.close();

    await endOf(abandoned);
    const body = { jsonrpc: '2.0', id: 1, method: 'ping' };
    assert.equal((await node.http('POST', '/mcp', { headers, body })).status, 404);
    assert.equal(await pidOf(listener, 'a'), kept);
  });

  test("a changed server's old child finishes its call, while new calls go to a new one", async (t) => {
    const box = new Sandbox(t);
    const a = new Scripted(box, 'a', { tools: ['hold', 'whoami'] });
    const node = await box.serve({ a: { ...a.entry, env: { EDITION: 'old' } } });
    const client = await connect(box);
    const held = client.text('a__hold', { file: box.path('release') });
    await a.sees('call hold');

    await box.run(['import', box.writeFleet({ a: { ...a.entry, env: { EDITION: 'new' } } })]);
    const old = await node.childWith('a', { state: 'draining', open_calls: 1 });
    const fresh = await client.json('a__whoami');
    assert.equal(fresh.env.EDITION, 'new');
    assert.ok(isAlive(old.pid));

    box.write('release');
    assert.equal(await held, 'released');
    await endOf(old.pid);
    assert.equal(await pidOf(client, 'a'), fresh.pid);
  });
});
