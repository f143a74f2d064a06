import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { test } from 'node:test';
import { answers, Client, interactive } from '../matrix/support/clients.js';
import { Server } from '../matrix/support/servers.js';
import { ScriptedHttp } from './servers/scripted-http.js';
import { clientKinds, connect, eras, failureOf, transports } from './support/clients.js';
import { signal } from './support/processes.js';
import { Recording } from './support/recording.js';
import { Sandbox } from './support/sandbox.js';
import { reference, remote, Scripted, scripted } from './support/servers.js';
import { until } from './support/wait.js';

const modes = [
  { payloads: false, mode: 'without payloads' },
  { payloads: true, mode: 'with payloads' },
];

/** A node with the server `a`, a recording of it, and a client that has made one call. */
async function recordACall(t, options) {
  const box = new Sandbox(t);
  const server = new Scripted(box, 'a', { tools: ['echo', 'hold'] });
  const node = await box.serve({ a: server.entry });
  const recording = await Recording.start(box, options);
  const client = await connect(box);
  await client.text('a__echo', { text: 'hello' });
  return { box, node, server, recording, client };
}

function assertAbsent(recording, values) {
  for (const [what, value] of Object.entries(values)) {
    assert.ok(value, what);
    const line = recording.lines.find((line) => line.includes(value));
    assert.equal(line, undefined, `the ${what} is in the trace: ${line}`);
  }
}

test('a run in which a child is killed mid-call replays alike 100 times, without a node', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve({ everything: reference('everything') });
  const recording = await Recording.start(box);
  const client = await connect(box);
  const long = { duration: 60, steps: 600 };
  const doomed = client.call('everything__trigger-long-running-operation', long, {
    onprogress() {},
  });
  await until('the call is at the server', () => client.notices('progress').length);
  signal((await node.childWith('everything', { open_calls: 1 })).pid, 'SIGKILL');
  assert.equal(failureOf(await doomed).delivered, true);
  assert.equal(await client.text('everything__echo', { message: 'back' }), 'Echo: back');
  await recording.stop();
  await node.kill();

  assert.match(recording.text, /"link_closed"/);
  assert.equal(statSync(recording.file).mode & 0o777, 0o600);
  await recording.assertReplays();
  const outputs = new Set();
  const replay = async () => outputs.add((await box.run(['replay', recording.file])).stdout);
  for (let round = 0; round < 25; round++) await Promise.all([1, 2, 3, 4].map(replay));
  assert.equal(outputs.size, 1);
  assert.match([...outputs][0], /^Replayed \d+ steps: the actors answered as recorded\.\n$/);
  assert.equal(box.nodePid, undefined);
});

test('a changed answer in a trace fails the replay, which shows the line and both texts', async (t) => {
  const { box, recording } = await recordACall(t, { payloads: true });
  await recording.stop();
  const { lines } = recording;
  const index = lines.findIndex((line) => /"to_client".*hello/.test(line));
  lines[index] = lines[index].replace(/("to_client".*)hello/, '$1bye');
  const changed = box.write('changed.jsonl', `${lines.join('\n')}\n`);

  const [where, recorded, replayed] = (
    await box.run(['replay', changed], { status: 1 })
  ).stdout.split('\n');
  assert.match(
    where,
    new RegExp(`^Line ${index + 1}: session-\\d+ got call_answered, and differs`),
  );
  assert.match(recorded, /^ {2}recorded: .*"text":"bye"/);
  assert.match(replayed, /^ {2}replayed: .*"text":"hello"/);
});

for (const { payloads, mode } of modes) {
  test(`a trace ${mode} ${payloads ? 'shows' : 'hides'} what calls carry, and holds no secret`, async (t) => {
    const box = new Sandbox(t);
    const marks = (...names) =>
      Object.fromEntries(names.map((name) => [name, `marked-${name}-0451`]));
    const secrets = marks('variable', 'argument', 'header', 'bearer', 'path', 'late');
    const carried = marks('input', 'key', 'output', 'progress', 'stderr');
    const local = scripted(box, 'local', { tools: ['echo', 'plod', 'recite', 'shout', 'whoami'] });
    const far = await remote(box, new ScriptedHttp().handler);
    const node = await box.serve({
      local: {
        ...local,
        args: [...local.args, `--key=${secrets.argument}`],
        env: { API_KEY: secrets.variable },
      },
      far: {
        url: `${far.url}/${secrets.path}`,
        headers: { 'X-Api-Key': secrets.header, Authorization: `Bearer ${secrets.bearer}` },
      },
    });
    const recording = await Recording.start(box, { payloads });
    const token = await box.createToken('guest');
    const late = { ...scripted(box, 'late'), env: { API_KEY: secrets.late } };
    await box.run(['import', box.writeFleet({ late }, 'late.json')]);
    const client = await connect(box, { token });

    assert.equal((await client.json('local__whoami')).env.API_KEY, secrets.variable);
    assert.equal((await client.json('late__whoami')).env.API_KEY, secrets.late);
    await client.text('far__echo', { text: carried.input, [carried.key]: 1 });
    const result = JSON.stringify({ content: [], structuredContent: { found: carried.output } });
    await client.call('local__recite', { result });
    await client.text('local__plod', { ms: 50, note: carried.progress }, { onprogress() {} });
    const repeated = Object.values(secrets).join(' ');
    await client.text('far__echo', { text: repeated });
    await client.text('local__shout', { lines: 0, last: `${carried.stderr} ${repeated}` });
    await until('the line is logged', async () =>
      (await node.http('GET', '/api/servers/local/log')).text.includes(carried.stderr),
    );
    await box.run(['export', '--secrets']);
    await recording.stop();

    await t.test('it replays', () => recording.assertReplays());
    await t.test(
      `arguments, results, progress and standard error are ${payloads ? 'in' : 'out'}`,
      () => {
        if (!payloads) return assertAbsent(recording, carried);
        for (const value of Object.values(carried))
          assert.ok(recording.text.includes(value), value);
      },
    );
    await t.test("the entries' secrets are out, also where a payload repeats one", () =>
      assertAbsent(recording, secrets),
    );
    await t.test('tokens and session ids are out', () =>
      assertAbsent(recording, {
        token,
        "owner's token": node.token,
        "client's session id": client.transport.sessionId,
        "server's session id": far.requests
          .map(({ headers }) => headers['mcp-session-id'])
          .findLast(Boolean),
      }),
    );
  });

  test(`a trace ${mode} that begins amid open and queued calls replays`, async (t) => {
    const box = new Sandbox(t);
    const a = new Scripted(box, 'a', { tools: ['hold'] });
    const node = await box.serve({ a: { ...a.entry, isolation: 'shared', max_concurrency: 2 } });
    const clients = await Promise.all(clientKinds.map((kind) => connect(box, kind)));
    const file = box.path('release');
    const calls = clients.map((client) => client.text('a__hold', { file }));
    await node.childWith('a', { open_calls: 4 });
    await a.sees('call hold', 2);

    const recording = await Recording.start(box, { payloads });
    box.write('release');
    assert.deepEqual(await Promise.all(calls), Array(4).fill('released'));
    await recording.stop();
    await recording.assertReplays();
    if (!payloads) assertAbsent(recording, { argument: file, result: 'released' });
  });

  test(`a trace ${mode} of elicitation and sampling between all eras and transports replays`, async (t) => {
    const box = new Sandbox(t);
    const servers = await Promise.all(
      eras.flatMap((era) =>
        transports.map((over) => new Server().open(box, { era, over, isolation: 'shared' })),
      ),
    );
    await box.serve(Object.fromEntries(servers.map(({ name, entry }) => [name, entry])));
    const recording = await Recording.start(box, { payloads });
    for (const kind of clientKinds) {
      const client = await new Client().open(box, { ...kind, capabilities: interactive });
      const ask = (server) => client.text(server.named('ask'), { kinds: ['form', 'sampling'] });
      for (const text of await Promise.all(servers.map(ask)))
        assert.deepEqual(JSON.parse(text), [answers.form, answers.sampling]);
    }
    await recording.stop();

    await recording.assertReplays();
    for (const words of ['Name the ship', answers.form.content.ship, 'Ahoy'])
      assert.equal(recording.text.includes(words), payloads, words);
  });

  test(`a trace ${mode} of an import, a refresh, a restart and a removal replays`, async (t) => {
    const { box, server, recording, client } = await recordACall(t, { payloads });
    await client.listen();
    const far = await remote(box, new ScriptedHttp({ resources: ['chart'] }).handler);
    const more = { far: { url: far.url }, missing: { command: box.path('no-such-program') } };
    await box.run(['import', box.writeFleet(more, 'more.json')]);
    server.rewrite({ tools: ['fresh'] });
    await box.run(['refresh', 'a']);
    await box.run(['restart', 'a']);
    assert.equal(await client.text('a__fresh'), 'fresh');
    await box.run(['remove', 'a']);
    assert.deepEqual(await client.toolNames(), ['far__echo', 'far__whoami']);
    await recording.stop();

    await recording.assertReplays();
    assert.equal((await recording.replay()).generations_checked, true);
  });
}

test('a trace with payloads holds no secret in whatever form a payload repeats it', async (t) => {
  const box = new Sandbox(t);
  // Escapes change a secret's text, so the check looks for the part that none touches.
  const env = {
    QUOTED: 'quoted-0451-"and\\so-on',
    LINES: 'lines-0451\nand-more',
    SHORT: 'pw-0451x',
  };
  const node = await box.serve({ a: { ...scripted(box, 'a'), env } });
  const earlier = await box.createToken('earlier');
  const recording = await Recording.start(box, { payloads: true });
  const later = await box.createToken('later');
  const client = await connect(box);
  assert.equal((await client.json('a__whoami')).env.QUOTED, env.QUOTED);
  await client.text('a__echo', { text: [node.token, earlier, later].join(' ') });
  await recording.stop();

  await recording.assertReplays();
  for (const [what, value] of Object.entries({
    'variable with a quote, in JSON within JSON,': 'quoted-0451',
    'variable of two lines, in JSON within JSON,': 'lines-0451',
    'short variable': env.SHORT,
    "owner's token": node.token,
    'token from before the recording': earlier,
    'token from during the recording': later,
  }))
    await t.test(`the ${what} is out`, () => assertAbsent(recording, { [what]: value }));
});

test('a trace ends whole when the node stops, and replays', async (t) => {
  const { box, recording } = await recordACall(t);
  await box.run(['stop']);
  const { status, stdout } = await recording.program.ended();
  assert.equal(status, 0);
  assert.match(stdout, /^Recorded \d+ steps/);
  await recording.assertReplays();
});

test('a trace whose node is killed says so, and replays as far as it goes', async (t) => {
  const { node, recording } = await recordACall(t);
  await until('the call is written', () => recording.text.includes('"call_answered"'));
  await node.kill();
  const { status, stderr } = await recording.program.ended();
  assert.equal(status, 1);
  assert.match(stderr, /has the trace up to there/);
  assert.equal((await recording.replay()).ends_early, true);
});

test('a file that is cut off, even within a line, replays up to there and says so', async (t) => {
  const { box, recording } = await recordACall(t);
  await recording.stop();
  const { text } = recording;
  const { steps } = await recording.replay();
  const lastStep = text.lastIndexOf('{"step"');
  for (const length of [lastStep, lastStep + 20]) {
    const { stdout } = await box.run(['replay', box.write('cut.jsonl', text.slice(0, length))]);
    assert.match(stdout, new RegExp(`^Replayed ${steps - 1} steps.*\\nThe trace ends early`));
  }
});

test('a file that is no trace is refused', async (t) => {
  const box = new Sandbox(t);
  for (const text of ['', 'words\n', '{"trace":99}\n']) {
    const { stderr } = await box.run(['replay', box.write('other.jsonl', text)], { status: 1 });
    assert.match(stderr, /\[invalid-input\]/);
  }
});

test('a second trace is refused until the first has ended, and harms no file', async (t) => {
  const { box, recording, client } = await recordACall(t);
  const { stderr } = await box.run(['trace', '--out', recording.file], { status: 1 });
  assert.match(stderr, /being recorded already/);
  await recording.stop();
  await recording.assertReplays();

  const next = await Recording.start(box, { name: 'next.jsonl' });
  await client.text('a__echo', { text: 'again' });
  await next.stop();
  await next.assertReplays();
});

test('calls go on while a trace is not read, which leaves a gap that replay passes', async (t) => {
  const { box, recording, client } = await recordACall(t, { payloads: true });
  recording.program.child.kill('SIGSTOP');
  // Each call stands in several steps, so these outweigh all that the node holds for a reader.
  const text = 'x'.repeat(1_000_000);
  for (let n = 0; n < 20; n++)
    assert.equal((await client.text('a__echo', { text })).length, text.length);
  recording.program.child.kill('SIGCONT');
  await until('recording has resumed', async () => {
    await client.text('a__echo', { text: 'after the gap' });
    return recording.text.includes('after the gap');
  });
  await recording.stop();

  assert.match(recording.program.stdout, /The trace has \d+ gaps?/);
  const { stdout } = await box.run(['replay', recording.file]);
  const steps = recording.lines.filter((line) => line.startsWith('{"step"')).length;
  assert.match(stdout, new RegExp(`^Replayed ${steps} steps.*\\nThe trace has \\d+ gaps?`));
});
