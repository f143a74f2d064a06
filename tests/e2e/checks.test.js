import assert from 'node:assert/strict';
import { chmodSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { langfuseHandler } from './servers/langfuse.js';
import { ScriptedHttp } from './servers/scripted-http.js';
import { Listener } from './support/listener.js';
import { Sandbox } from './support/sandbox.js';
import { quick, remote, Scripted, writeLauncher } from './support/servers.js';
import { auditRecords, restart } from './support/team.js';
import { until } from './support/wait.js';

const secret = 'sk-7Hq2mVx9Lp4TzR8w';

/** Runs a command that must end with `status` and print one line, and gives its checks. */
async function checksOf(box, args, status = 0) {
  const { stdout, stderr } = await box.run([...args, '--json'], { status });
  assert.match(stdout, /^.+\n$/);
  assert.ok(!(stdout + stderr).includes(secret), stdout + stderr);
  const report = JSON.parse(stdout);
  assert.equal(report.status, status ? 'failed' : 'passed');
  for (const check of report.checks) {
    assert.deepEqual(Object.keys(check).sort(), ['detail', 'name', 'remedy', 'server', 'status']);
    assert.ok(check.detail && (check.remedy || check.status !== 'failed'), JSON.stringify(check));
  }
  return report.checks;
}

const labelOf = ({ server, name }) => (server ? `${server} ${name}` : name);
const statusesOf = (checks) => checks.map((check) => `${labelOf(check)}: ${check.status}`);

/** `causes` has a pattern for the detail of each check with this status, by its label. */
function assertOnly(status, checks, causes) {
  const found = checks.filter((check) => check.status === status);
  assert.deepEqual(
    found.map(labelOf).sort(),
    Object.keys(causes).sort(),
    JSON.stringify(checks, null, 1),
  );
  for (const check of found) assert.match(check.detail, causes[labelOf(check)]);
}

async function assertFails(box, args, causes) {
  const checks = await checksOf(box, args, 1);
  assertOnly('failed', checks, causes);
  return checks;
}

/** A remote server that follows `script`, or answers with its `refusal` once it has one. */
async function remoteServer(box, script = {}) {
  const server = new ScriptedHttp(script);
  const { url } = await remote(box, (request, response) =>
    script.refusal
      ? response.writeHead(script.refusal).end(`I dislike ${request.headers['x-api-key']}`)
      : server.handler(request, response),
  );
  return Object.assign(server, { script, entry: { url, headers: { 'X-Api-Key': secret } } });
}

describe('the doctor and the canary', { concurrency: 3 }, () => {
  test('a sound fleet passes by fresh starts, which call no tool and leave no trace', async (t) => {
    const box = new Sandbox(t);
    const [local, far] = [new Scripted(box, 'local'), await remoteServer(box)];
    const node = await box.serve({
      far: far.entry,
      local: { ...local.entry, env: { API_KEY: secret } },
    });
    const stamp = await node.stamp();
    const passed = (labels) => labels.map((label) => `${label}: passed`);
    const ofEach = (names) =>
      ['far', 'local'].flatMap((id) => names.map((name) => `${id} ${name}`));

    assert.deepEqual(
      statusesOf(await checksOf(box, ['doctor'])),
      passed(['node', 'store', 'permissions', ...ofEach(['launcher', 'credentials', 'handshake'])]),
    );
    assert.deepEqual(
      statusesOf(await checksOf(box, ['canary'])),
      passed(ofEach(['declared', 'launcher', 'advertised'])),
    );
    for (const tool of ['echo', 'far__echo'])
      assert.equal((await checksOf(box, ['canary', 'far', '--tool', tool])).length, 3);

    assert.deepEqual([local.count('start'), far.count('initialize')], [3, 5]);
    assert.doesNotMatch([...local.journal, ...far.journal].join(), /call/);
    assert.deepEqual(await auditRecords(node, { kind: 'call' }), []);
    assert.deepEqual(await node.stamp(), stamp);
    await until('the fresh starts end', () => node.serverProcesses.length === 0);
  });

  test('with no node each command fails, and none starts one', async (t) => {
    const box = new Sandbox(t);
    chmodSync(box.data, 0o700);
    for (const [args, label] of [
      [['doctor'], 'node'],
      [['doctor', 'langfuse'], 'tool'],
      [['canary'], 'declared'],
      [['canary', 'a'], 'a declared'],
    ]) {
      await assertFails(box, args, { [label]: /no node|not running/i });
      assert.equal(box.nodePid, undefined);
    }
  });

  test('the doctor names each path that others can get at', async (t) => {
    const box = new Sandbox(t);
    await box.listen();
    for (const [name, lax] of [
      ['data', 0o755],
      ['data/owner.token', 0o640],
      ['data/secret.key', 0o604],
    ]) {
      const [path, { mode }] = [box.path(name), statSync(box.path(name))];
      chmodSync(path, lax);
      const checks = await assertFails(box, ['doctor'], { permissions: new RegExp(name) });
      assert.match(checks.find(({ remedy }) => remedy).remedy, /chmod/);
      chmodSync(path, mode);
    }
    await checksOf(box, ['doctor']);
  });

  test('the doctor finds damage that the store took while the node ran', async (t) => {
    const box = new Sandbox(t);
    await box.serve({ a: (await remoteServer(box)).entry });
    await restart(box);
    await checksOf(box, ['doctor']);
    const tables = readdirSync(box.path('data/store')).filter((name) => name.endsWith('.sst'));
    assert.notDeepEqual(tables, []);
    for (const path of tables.map((name) => box.path(`data/store/${name}`)))
      writeFileSync(path, Buffer.alloc(statSync(path).size));
    await assertFails(box, ['doctor'], { store: /damage|corrupt|hash/i });
  });

  test('each fault of a server fails its own check alone, and shows no secret', async (t) => {
    const box = new Sandbox(t);
    const sound = quick(box.path('journal'));
    const launched = (name) => {
      writeLauncher(box, `bin/${name}`, sound);
      return { command: box.path(`bin/${name}`), args: [secret], env: { API_KEY: secret } };
    };
    const [refusing, forbidding] = [await remoteServer(box), await remoteServer(box)];
    const closed = await Listener.open(box);
    closed.close();
    await box.serve({
      sound,
      gone: launched('gone'),
      inert: launched('inert'),
      foreign: launched('foreign'),
      crashing: launched('crashing'),
      homeless: { ...sound, cwd: box.directory('office') },
      away: { url: `http://${closed.address}/mcp?key=${secret}` },
      refusing: refusing.entry,
      forbidding: forbidding.entry,
      personal: { ...sound, env: { API_KEY: '${user:KEY}' } },
    });
    rmSync(box.path('bin/gone'));
    chmodSync(box.path('bin/inert'), 0o644);
    box.write('bin/foreign', `#!${box.path('bin/no-interpreter')}\n`);
    box.write('bin/crashing', '#!/bin/sh\necho "cannot use $API_KEY" >&2\nexit 3\n');
    rmSync(box.path('office'), { recursive: true });
    [refusing.script.refusal, forbidding.script.refusal] = [401, 403];

    const launchers = {
      'gone launcher': /gone/,
      'inert launcher': /execut|permission/i,
      'foreign launcher': /interpreter/,
      'homeless launcher': /directory/,
      'away launcher': /refused|reach|connect/i,
    };
    const checks = await assertFails(box, ['doctor'], {
      ...launchers,
      'refusing credentials': /401|credentials|log ?in/i,
      'forbidding credentials': /403/,
      'personal credentials': /log ?in|secret/i,
      'crashing handshake': /status 3/,
    });
    await assertFails(box, ['canary'], {
      ...launchers,
      'refusing advertised': /401|credentials|log ?in/i,
      'forbidding advertised': /403/,
      'personal advertised': /log ?in|secret/i,
      'crashing advertised': /status 3/,
    });
    await checksOf(box, ['canary', 'sound']);

    const { stdout, stderr } = await box.run(['doctor'], { status: 1 });
    assert.ok(!(stdout + stderr).includes(secret), stdout + stderr);
    for (const { remedy } of checks) assert.ok(!remedy || stdout.includes(remedy), remedy);
  });

  test('an empty key or a placeholder is a warning, which fails nothing', async (t) => {
    const box = new Sandbox(t);
    const sound = quick(box.path('journal'));
    await box.serve({
      empty: { ...sound, env: { API_KEY: '', COLOUR: '' } },
      copied: { ...sound, env: { GITHUB_TOKEN: '<YOUR_TOKEN>' } },
      keyed: { ...sound, env: { API_KEY: secret } },
    });
    const checks = await checksOf(box, ['doctor']);
    assertOnly('warning', checks, {
      'empty credentials': /API_KEY/,
      'copied credentials': /GITHUB_TOKEN/,
    });
    assert.doesNotMatch(JSON.stringify(checks), /COLOUR/);
  });

  test('--timeout ends a fresh start that hangs, and its process', async (t) => {
    const box = new Sandbox(t);
    writeLauncher(box, 'bin/mute', quick(box.path('journal')));
    const node = await box.serve({ mute: { command: box.path('bin/mute'), start_timeout_s: 600 } });
    box.write('bin/mute', '#!/bin/sh\nexec cat 3>&1 >/dev/null\n');
    await Promise.all([
      assertFails(box, ['doctor', '--timeout', '1'], { 'mute handshake': /1 s|time/ }),
      assertFails(box, ['canary', '--timeout', '1'], { 'mute advertised': /1 s|time/ }),
    ]);
    await until('the fresh starts end', () => node.serverProcesses.length === 0);
    assert.equal((await node.server('mute')).state, 'ready');
  });

  test('the canary fails an empty fleet, and a name that the catalog lacks', async (t) => {
    const box = new Sandbox(t);
    await box.listen();
    await assertFails(box, ['canary'], { declared: /no (such )?server/ });
    await assertFails(box, ['canary', 'wiki', '--tool', 'echo'], {
      'wiki declared': /no such server/,
    });
  });

  test('the canary fails a tool that could not be served, and an empty name', async (t) => {
    const box = new Sandbox(t);
    const a = await remoteServer(box, { tools: ['echo'] });
    await box.serve({ a: a.entry });
    a.script.tools = ['{"name":"echo","inputSchema":7}'];
    await assertFails(box, ['canary', 'a', '--tool', 'echo'], {
      'a advertised': /cannot be served/,
    });
    for (const args of [[''], ['a', '--tool', '']])
      await box.run(['canary', ...args], { status: 2 });
  });

  test('the canary sees tools come and go, while the catalog and callers do not', async (t) => {
    const box = new Sandbox(t);
    const a = await remoteServer(box, { tools: ['echo', 'erase'], pageSize: 1 });
    const node = await box.serve({ a: a.entry });
    await checksOf(box, ['canary', 'a', '--tool', 'erase']);
    const before = await node.fleet();
    a.script.tools = ['echo', 'draw'];

    for (const args of [[], ['a'], ['a', '--tool', 'erase'], ['a', '--tool', 'a__erase']])
      await assertFails(box, ['canary', ...args], { 'a advertised': /erase/ });
    await assertFails(box, ['canary', 'a', '--tool', 'ech'], { 'a advertised': /ech/ });
    for (const tool of ['echo', 'draw']) await checksOf(box, ['canary', 'a', '--tool', tool]);
    await checksOf(box, ['doctor']);

    assert.deepEqual(await node.fleet(), before);
    assert.deepEqual(
      (await node.http('GET', '/api/tools')).json.tools.map(({ name }) => name),
      ['a__echo', 'a__erase'],
    );
  });

  test('doctor langfuse takes no answer on trust, and prints nothing of one', async (t) => {
    const box = new Sandbox(t);
    const answers = {};
    const { url } = await remote(box, langfuseHandler(answers));
    await box.serve({ traces: { url } });
    const posture = { content_capture_enabled: false, metadata_only: true };
    const asText = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
    const outcomes = async (status) =>
      (await checksOf(box, ['doctor', 'langfuse'], status)).map((check) => check.status).join();

    answers.trace_list = asText({ data: [{ name: secret }] });
    answers.runtime_posture = asText(posture);
    assert.equal(await outcomes(0), 'passed,passed,passed');
    for (const wrong of [
      asText({ data: [{ name: secret }, { name: secret }] }),
      asText({ data: secret }),
      asText(secret),
      { ...asText({ data: [{ name: secret }] }), isError: true },
    ]) {
      answers.trace_list = wrong;
      assert.equal(await outcomes(1), 'passed,passed,failed', JSON.stringify(wrong));
    }
    for (const wrong of [
      asText({ ...posture, content_capture_enabled: true }),
      asText({ ...posture, metadata_only: false }),
      asText({ ...posture, content_capture_enabled: 'false' }),
      asText({ metadata_only: true }),
      { ...asText(posture), isError: true },
    ]) {
      answers.runtime_posture = wrong;
      assert.equal(await outcomes(1), 'passed,failed,skipped', JSON.stringify(wrong));
    }
  });
});
