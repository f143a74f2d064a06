import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { test } from 'node:test';
import { ScriptedHttp } from './servers/scripted-http.js';
import { connect, namesOf } from './support/clients.js';
import { isAlive } from './support/processes.js';
import { Sandbox } from './support/sandbox.js';
import { remote, Scripted, scripted } from './support/servers.js';
import { until } from './support/wait.js';

test('add NAME -- COMMAND passes on every argument, even those that look like options', async (t) => {
  const box = new Sandbox(t);
  const { command, args } = scripted(box, 'a');
  const own = ['-x', '--json', '--help', 'two words', '', '[a,b]', '--', '-e'];
  const options = ['-e', 'COLOUR=a=b', '--prefix', 'my', '--cwd', box.directory('place')];
  const { stdout } = await box.run(['add', 'a', ...options, '--', command, ...args, ...own]);
  assert.equal(stdout, 'a: added, 2 tools\n');
  const seen = JSON.parse((await box.run(['call', 'my__whoami'])).stdout);
  assert.deepEqual([seen.args, seen.env.COLOUR, seen.cwd], [own, 'a=b', box.path('place')]);
});

test('add NAME URL registers a remote server, and never overwrites', async (t) => {
  const box = new Sandbox(t);
  const { url, port, requests } = await remote(box, new ScriptedHttp().handler);
  const options = ['-H', 'X-Api-Key: sesame', '--isolation', 'shared', '--timeout', '30'];
  const [added] = (await box.json(['add', 'far', url, ...options])).servers;
  assert.deepEqual([added.action, added.target, added.tools], ['added', `127.0.0.1:${port}`, 2]);
  assert.equal(requests[0].headers['x-api-key'], 'sesame');

  assert.match((await box.run(['add', 'far', `${url}/other`], { status: 1 })).stderr, /name-taken/);
  const { far } = (await box.json(['export', '--secrets'])).mcpServers;
  assert.deepEqual([far.url, far.isolation, far.timeout_s], [url, 'shared', 30]);
});

test('servers, tools, logs, refresh and remove report in plain text', async (t) => {
  const box = new Sandbox(t);
  const tool =
    '{"name":"sail","description":"Sets sail.\\nAt once.","inputSchema":{"type":"object"}}';
  const node = await box.serve({
    a: scripted(box, 'a', { tools: [tool], resources: ['map'], complaint: 'all hands on deck' }),
    b: { command: 'no-such-launcher' },
  });
  const output = async (...args) => (await box.run(args)).stdout;
  const { generation, digest } = await node.stamp();

  const servers = await output('servers');
  assert.match(servers, /^a +ready +1 +1 +0 +0 +2025-11-25 +node$/m);
  assert.match(servers, /^b .*"no-such-launcher" is not on the PATH.*\[child-unavailable\]$/m);
  assert.ok(servers.includes(`generation ${generation}, digest ${digest}`), servers);
  assert.match(await output('tools'), /^a__sail +Sets sail\.$/m);
  assert.match(await output('logs', 'a'), /all hands on deck/);
  assert.match(await output('refresh', 'a'), /^a: 1 tool, 1 resource\n.*\(unchanged\)\n$/);
  assert.equal(await output('remove', 'a'), 'a: removed\n');
  assert.deepEqual(
    (await box.json(['servers'])).servers.map(({ id }) => id),
    ['b'],
  );
});

test('call prints the result, and exits 1 if that is an error', async (t) => {
  const box = new Sandbox(t);
  await box.serve({ a: scripted(box, 'a', { tools: ['echo', 'recite'] }) });
  assert.equal((await box.run(['call', 'a__echo', '{"text":"ahoy"}'])).stdout, 'ahoy\n');
  const piped = await box.json(['call', 'a__echo', '-'], { input: '{\n"text": "piped"\n}\n' });
  assert.deepEqual(piped.content, [{ type: 'text', text: 'piped' }]);

  const result = '{"content":[{"type":"text","text":"aground"}],"isError":true}';
  const failed = await box.run(['call', 'a__recite', JSON.stringify({ result })], { status: 1 });
  assert.equal(failed.stdout, 'aground\n');
});

test('export --secrets imports again unchanged, and a plain export cannot be imported', async (t) => {
  const box = new Sandbox(t);
  const { url } = await remote(box, new ScriptedHttp().handler);
  const local = { ...scripted(box, 'a'), env: { PRICE: '${PRICE}' }, prefix: 'near', timeout_s: 7 };
  const far = { url, headers: { 'X-Api-Key': 'sesame' }, isolation: 'shared', description: 'Far' };
  const project = box.writeFleet({ db: scripted(box, 'db') }, 'project/.mcp.json');
  await box.run(['import', box.writeFleet({ local, far }), project], { env: { PRICE: '${5}' } });
  const exported = await box.json(['export', '--secrets']);
  assert.equal(exported.mcpServers.local.env.PRICE, '${5}');

  const copy = new Sandbox(t);
  const redacted = copy.write('redacted.json', await box.json(['export']));
  assert.match((await copy.run(['import', redacted], { status: 1 })).stderr, /redacted/);
  await copy.run(['import', copy.write('exported.json', exported)]);
  assert.deepEqual(await copy.json(['export', '--secrets']), exported);
  const { tools } = await copy.json(['tools'], { cwd: box.path('project') });
  const expected = ['db', 'far', 'near'].flatMap((name) => [`${name}__echo`, `${name}__whoami`]);
  assert.deepEqual(namesOf(tools), expected);
});

test('connect prints an entry that works, and names the entries that it replaces', async (t) => {
  const box = new Sandbox(t);
  const a = scripted(box, 'a');
  const file = box.writeFleet({ a }, 'home/.cursor/mcp.json');
  await box.run(['import', file]);
  box.writeFleet({ a, later: a }, file);

  const { stdout, stderr } = await box.run(['connect', 'cursor']);
  assert.ok(stderr.includes(`It replaces these in ${file}: a\n`), stderr);
  assert.ok(stderr.includes(`To replace later, first run: fleetgate import ${file}`), stderr);
  const entry = JSON.parse(stdout).mcpServers.fleetgate;
  const client = await connect(box, {
    over: 'stdio',
    ...entry,
    env: { FLEETGATE_DATA_DIR: undefined },
  });
  assert.deepEqual(await client.toolNames(), ['a__echo', 'a__whoami']);
});

test('token create prints the token alone, and list and revoke go by its name', async (t) => {
  const box = new Sandbox(t);
  const node = await box.listen();
  const { stdout } = await box.run(['token', 'create', 'ada']);
  assert.match(stdout, /^\S{32,}\n$/);
  assert.equal((await node.mcp('tools/list', { token: stdout.trim() })).status, 200);
  await box.run(['token', 'create', 'ada'], { status: 1 });
  await box.run(['token', 'create', 'owner'], { status: 1 });
  await box.createToken('bob');
  assert.deepEqual(namesOf((await box.json(['token', 'list'])).tokens), ['ada', 'bob']);
  await box.run(['token', 'revoke', 'ada']);
  assert.match(
    (await box.run(['token', 'list'])).stdout,
    /^NAME +PROFILE +EXPIRES\nbob +default +never\n$/,
  );
});

for (const [way, stop] of Object.entries({
  stop: (box) => box.start(['stop']),
  SIGTERM: ({ node }) => node.program.child.kill('SIGTERM'),
}))
  test(`${way} lets open calls finish, and ends the node and its servers`, async (t) => {
    const box = new Sandbox(t);
    const a = new Scripted(box, 'a', { tools: ['hold', 'whoami'] });
    const node = await box.serve({ a: a.entry });
    const client = await connect(box);
    const { pid } = await client.json('a__whoami');
    const call = client.text('a__hold', { file: box.path('release') });
    await a.sees('call hold');

    stop(box);
    await until('it is stopping', async () => (await node.http('GET', '/readyz')).status === 503);
    box.write('release');
    assert.equal(await call, 'released');
    assert.equal((await node.program.ended()).status, 0);
    assert.equal(isAlive(pid), false);
    assert.deepEqual(await box.json(['stop']), { stopped: false });
  });

test('the data directory is closed to other users, and takes one node', async (t) => {
  const box = new Sandbox(t);
  const node = await box.listen();
  const modes = ['', 'owner.token', 'secret.key'].map(
    (name) => statSync(`${box.data}/${name}`).mode,
  );
  assert.deepEqual(
    modes.map((mode) => mode & 0o777),
    [0o700, 0o600, 0o600],
  );
  const second = await box.run(['serve', '--listen', '127.0.0.1:0'], { status: 1 });
  assert.match(second.stderr, /already runs/);
  assert.equal(box.nodePid, node.pid);
});

test('--data-dir wins over the variable, before or after the command', async (t) => {
  const box = new Sandbox(t);
  await box.listen();
  const env = { FLEETGATE_DATA_DIR: box.path('elsewhere') };
  await box.run(['--data-dir', box.data, 'servers'], { env });
  await box.run(['token', 'list', '--data-dir', box.data], { env });
  const { stderr } = await box.run(['servers'], { env, status: 1 });
  assert.ok(stderr.includes(`no node runs in ${box.path('elsewhere')}`), stderr);
});

test('a command that fails exits 1 and names the cause on stderr', async (t) => {
  const box = new Sandbox(t);
  await box.serve({ a: scripted(box, 'a') });
  for (const [args, cause] of [
    [['call', 'a__missing'], /a__missing/],
    [['call', 'a__echo', '{"text":'], /not valid JSON/],
    [['remove', 'missing'], /no server is called missing/],
    [['logs', 'missing'], /no server is called missing/],
    [['refresh', 'missing'], /no server is called missing/],
    [['token', 'revoke', 'missing'], /no token is called missing/],
    [['import', 'missing.json'], /missing\.json/],
  ]) {
    const { stdout, stderr } = await box.run(args, { status: 1 });
    assert.equal(stdout, '');
    assert.match(stderr, cause);
  }
});

test('wrong usage exits 2 and starts no node', async (t) => {
  const box = new Sandbox(t);
  for (const args of [
    ['launch'],
    ['servers', '--colour'],
    ['import'],
    ['add', 'a'],
    ['call'],
    ['token'],
    ['connect', 'notepad'],
    ['refresh', '--expected-generation', 'seven'],
  ]) {
    const { stdout, stderr } = await box.run(args, { status: 2 });
    assert.equal(stdout, '');
    assert.notEqual(stderr, '');
  }
  assert.match((await box.run(['--version'])).stdout, /\d+\.\d+\.\d+/);
  assert.match((await box.run(['--help'])).stdout, /Usage: /);
  assert.equal(box.nodePid, undefined);
});
