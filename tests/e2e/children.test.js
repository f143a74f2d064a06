import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { sdkHandler } from './servers/sdk.js';
import {
  clientKinds,
  connect,
  eras,
  expectNotices,
  failureOf,
  namesOf,
  transports,
} from './support/clients.js';
import { legacyVersion, modernVersion } from './support/node.js';
import { Sandbox } from './support/sandbox.js';
import { remote, Scripted, scripted, sdkServer, writeLauncher } from './support/servers.js';
import { until } from './support/wait.js';

async function assertEveryFamily(client, serverEra) {
  const { sdk } = client;
  const read = async (uri) => (await sdk.readResource({ uri })).contents[0].text;
  const tools = ['count', 'echo', 'grow', 'wait', 'waits'].map((name) => `child__${name}`);
  assert.deepEqual(await client.toolNames(), tools);
  assert.equal(await client.text('child__echo', { text: 'två\nrader' }), 'två\nrader');
  assert.deepEqual(namesOf((await sdk.listResources()).resources), ['motto']);
  assert.equal(await read('fixture://motto'), `a ${serverEra} motto`);
  assert.deepEqual(namesOf((await sdk.listResourceTemplates()).resourceTemplates), ['note']);
  assert.equal(await read('fixture://notes/knots'), 'about knots');
  assert.deepEqual(namesOf((await sdk.listPrompts()).prompts), ['child__greet']);
  const prompt = await sdk.getPrompt({ name: 'child__greet', arguments: { who: 'Ada' } });
  assert.equal(prompt.messages[0].content.text, 'Greet Ada');
  const { completion } = await sdk.complete({
    ref: { type: 'ref/resource', uri: 'fixture://notes/{topic}' },
    argument: { name: 'topic', value: 's' },
  });
  assert.deepEqual(completion.values, ['sails']);
  assert.equal(await client.text('child__count', { to: 3 }, { onprogress() {} }), 'counted');
  assert.deepEqual(
    client.notices('progress').map(({ progress }) => progress),
    [1, 2, 3],
  );
}

async function assertCancellation(client) {
  const serverSays = (state) =>
    until(`the call is ${state}`, async () => (await client.text('child__waits')).endsWith(state));
  const caller = new AbortController();
  const refused = assert.rejects(client.call('child__wait', {}, { signal: caller.signal }));
  await serverSays('waiting');
  caller.abort();
  await refused;
  await serverSays('cancelled');
}

for (const era of eras)
  for (const over of transports)
    test(`a ${era} server over ${over} serves clients of both eras`, async (t) => {
      const box = new Sandbox(t);
      const child =
        over === 'stdio' ? sdkServer(era) : { url: (await remote(box, sdkHandler(era))).url };
      const node = await box.serve({ child });
      const { protocol_version: version, transport } = await node.server('child');
      assert.equal(version, era === 'modern' ? modernVersion : legacyVersion);
      assert.equal(transport, over);

      const clients = await Promise.all(clientKinds.map((kind) => connect(box, kind)));
      for (const client of clients) {
        const who = `a ${client.era} client over ${client.over}`;
        await t.test(`${who} uses every family`, () => assertEveryFamily(client, era));
        await t.test(`${who} cancels a call in the server`, () => assertCancellation(client));
      }

      await t.test('a tool that the server adds is announced and callable', async () => {
        const callers = clients.filter((client) => client.over === 'stdio');
        for (const client of callers) await client.listen();
        await expectNotices(callers, ['tools'], () => callers[0].text('child__grow'));
        for (const client of callers) assert.equal(await client.text('child__grown'), 'grown');
      });
    });

for (const [fault, script] of [
  ['exits on', { exitsOn: 'server/discover' }],
  ['ignores', { ignores: ['server/discover'] }],
])
  test(`a legacy server that ${fault} server/discover is served, and is asked only once`, async (t) => {
    const box = new Sandbox(t);
    const old = new Scripted(box, 'old', script);
    const node = await box.serve({ old: old.entry });
    assert.equal((await node.server('old')).error, null);
    const client = await connect(box, { era: 'modern' });
    assert.equal(await client.text('old__echo', { text: 'ahoy' }), 'ahoy');
    assert.equal(old.count('server/discover'), 1);
  });

test('a process gets the allow-listed variables and those that its entry declares', async (t) => {
  const box = new Sandbox(t);
  const entry = { ...scripted(box, 'a'), env: { DECLARED: 'plain', COPIED: '${FROM_SHELL}' } };
  const env = { FROM_SHELL: 'copied', CLOUD_KEY: 'private', LANG: 'C.UTF-8', LC_TIME: 'C' };
  await box.serve({ a: entry }, { env });
  const client = await connect(box, { over: 'stdio', env: { CLIENT_KEY: 'private' } });
  assert.deepEqual((await client.json('a__whoami')).env, {
    PATH: box.env.PATH,
    HOME: box.home,
    LANG: 'C.UTF-8',
    LC_TIME: 'C',
    DECLARED: 'plain',
    COPIED: 'copied',
  });
});

test('a bare -e NAME in a docker run declares NAME', async (t) => {
  const box = new Sandbox(t);
  writeLauncher(box, 'bin/docker', scripted(box, 'boxed'));
  const args = ['run', '-i', '--rm', '-e', 'WANTED', '--env', 'ALSO', '-e', 'SET=1', 'image'];
  const env = {
    PATH: `${box.path('bin')}:${box.env.PATH}`,
    WANTED: 'a',
    ALSO: 'b',
    SET: 'c',
    NOT: 'd',
  };
  await box.serve({ boxed: { command: 'docker', args } }, { env });

  const seen = await (await connect(box)).json('boxed__whoami');
  assert.deepEqual(seen.args, args);
  const { WANTED, ALSO, SET, NOT } = seen.env;
  assert.deepEqual([WANTED, ALSO, SET, NOT], ['a', 'b', undefined, undefined]);
});

test('a process that does not read a large call stalls nobody', async (t) => {
  const box = new Sandbox(t);
  const deaf = new Scripted(box, 'deaf', { tools: ['freeze', 'measure'] });
  const node = await box.serve({ deaf: deaf.entry, sound: scripted(box, 'sound') });
  const client = await connect(box, { over: 'stdio' });
  const frozen = client.text('deaf__freeze', { file: box.path('thaw') });
  await deaf.sees('call freeze');

  const large = client.text('deaf__measure', { text: 'x'.repeat(8_000_000) });
  // This follows the large call on one pipe, so its answer shows that the node has taken both.
  assert.equal(await client.text('sound__echo', { text: 'same client' }), 'same client');
  assert.equal(await (await connect(box)).text('sound__echo', { text: 'other' }), 'other');
  assert.equal((await node.http('GET', '/readyz')).status, 200);
  assert.equal(deaf.count('call measure'), 0);

  box.write('thaw');
  assert.deepEqual(await Promise.all([frozen, large]), ['thawed', '8000000']);
});

test('a crash fails its call as delivered, and the next call starts the server again', async (t) => {
  const box = new Sandbox(t);
  const frail = new Scripted(box, 'frail', { tools: ['crash', 'whoami'] });
  await box.serve({ frail: frail.entry });
  const client = await connect(box);
  const before = await client.json('frail__whoami');

  const { message, ...failure } = failureOf(await client.call('frail__crash'));
  assert.deepEqual(failure, { code: 'child-unavailable', delivered: true, retryable: false });
  assert.match(message, /^frail .*status 3.*fleetgate logs frail/);
  assert.notEqual((await client.json('frail__whoami')).pid, before.pid);
  assert.equal(frail.count('call crash'), 1);
});

test('a call that outlasts timeout_s fails as delivered, and is cancelled in the server', async (t) => {
  const box = new Sandbox(t);
  const slow = new Scripted(box, 'slow', { tools: ['hold'] });
  await box.serve({ slow: { ...slow.entry, timeout_s: 1 } });
  const client = await connect(box);
  const failure = failureOf(await client.call('slow__hold', { file: box.path('never') }));
  assert.deepEqual([failure.code, failure.delivered], ['child-timeout', true]);
  await slow.sees('notifications/cancelled');
});

test('at most 8 probes run at once, and one that hangs gives up its turn after 3 s', async (t) => {
  const box = new Sandbox(t);
  const node = await box.listen();
  const marks = Array.from({ length: 12 }, (_, index) => box.path(`started-${index}`));
  // A shell starts so fast that a ninth probe would show well within the 3 s.
  const hung = (mark) => ({
    command: 'sh',
    args: ['-c', 'date +%s%3N >"$0"; cat >/dev/null', mark],
  });
  const file = box.writeFleet(Object.fromEntries(marks.map((mark, n) => [`hung${n}`, hung(mark)])));
  const began = Date.now();
  box.start(['import', file]);

  const startOf = (mark) => existsSync(mark) && Number(readFileSync(mark, 'utf8'));
  await until('every probe has started', () => marks.every(startOf));
  const early = marks.filter((mark) => startOf(mark) < began + 3000);
  assert.ok(early.length <= 8, `${early.length} probes started in the first 3 s`);
  const states = (await node.fleet()).servers.map(({ state }) => state);
  assert.deepEqual(states, Array(12).fill('starting'));
});

test('a modern server that is slow to start is served, though it first refuses initialize', async (t) => {
  const box = new Sandbox(t);
  const { command, args } = sdkServer('modern');
  await box.serve({
    late: { command: 'sh', args: ['-c', 'sleep 4; exec "$@"', '-', command, ...args] },
  });
  await box.run(['refresh', 'late']);
  const [late] = (await box.node.fleet()).servers;
  assert.deepEqual([late.error, late.protocol_version], [null, modernVersion]);
});
