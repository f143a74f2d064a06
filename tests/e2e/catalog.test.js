import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ScriptedHttp } from './servers/scripted-http.js';
import { connect, connectListeners, expectNotices, namesOf } from './support/clients.js';
import { Sandbox } from './support/sandbox.js';
import { referenceFleet, remote, Scripted, scripted } from './support/servers.js';
import { until } from './support/wait.js';

const allLists = ['tools', 'resources', 'prompts'];

function listingsOf(node) {
  const methods = ['tools/list', 'resources/list', 'resources/templates/list', 'prompts/list'];
  return Promise.all(methods.map(async (method) => (await node.mcp(method)).text));
}

/** Opens a call from each client, and gives a function that lets them end and checks them. */
async function holdCalls(box, clients, server) {
  const calls = clients.map((client) => client.call('a__hold', { file: box.path('release') }));
  await server.sees('call hold', clients.length);
  return async () => {
    box.write('release');
    for (const result of await Promise.all(calls)) assert.equal(result.content[0].text, 'released');
  };
}

test('after kill -9 the same generation and digest are served before any child starts', async (t) => {
  const box = new Sandbox(t);
  const local = new Scripted(box, 'local');
  const far = await remote(box, new ScriptedHttp().handler);
  const first = await box.serve({
    ...referenceFleet(box),
    local: local.entry,
    far: { url: far.url },
  });
  const token = await box.createToken('guest');
  await (await connect(box)).text('local__echo', { text: 'before' });
  const [stamp, listings] = [await first.stamp(), await listingsOf(first)];
  assert.match(stamp.digest, /[0-9a-f]{64}$/);
  assert.equal(JSON.parse(listings[0]).result.tools.length, 16 + 14 + 9 + 2 + 2);
  await first.kill();
  rmSync(box.path('fleet.json'));
  const activity = () => [local.count('start'), far.requests.length];
  const before = activity();

  const second = await box.listen();
  assert.equal((await second.http('GET', '/readyz')).status, 200);
  assert.deepEqual(await second.stamp(), stamp);
  assert.deepEqual(await listingsOf(second), listings);
  assert.deepEqual(second.serverProcesses, []);
  assert.deepEqual(activity(), before);

  const guest = await connect(box, { token });
  assert.equal(await guest.text('local__echo', { text: 'after' }), 'after');
  assert.deepEqual(await second.stamp(), stamp);
});

test('a changed list makes a new generation, notifies every client and drops no call', async (t) => {
  const box = new Sandbox(t);
  const a = new Scripted(box, 'a', { tools: ['announce', 'hold', 'old'] });
  const node = await box.serve({ a: { ...a.entry, isolation: 'shared' } });
  const clients = await connectListeners(box);
  const before = await node.stamp();
  const release = await holdCalls(box, clients, a);

  a.rewrite({ tools: ['announce', 'new'] });
  await expectNotices(clients, ['tools'], () => clients[0].text('a__announce'));
  for (const client of clients) {
    assert.deepEqual(await client.toolNames(), ['a__announce', 'a__new']);
    assert.equal(await client.text('a__new'), 'new');
    await assert.rejects(client.call('a__old'), { code: -32602 });
    assert.deepEqual(client.notices('prompts/list_changed'), []);
  }
  const after = await node.stamp();
  assert.equal(after.generation, before.generation + 1);
  assert.notEqual(after.digest, before.digest);
  await release();
});

test('adding and removing servers notifies every client and drops no call', async (t) => {
  const box = new Sandbox(t);
  const a = new Scripted(box, 'a', { tools: ['hold'] });
  const node = await box.serve({ a: a.entry });
  const clients = await connectListeners(box);
  const before = await node.stamp();
  const release = await holdCalls(box, clients, a);

  const b = scripted(box, 'b', { tools: ['echo'], resources: ['map'], prompts: ['greet'] });
  await expectNotices(clients, allLists, () =>
    box.run(['import', box.writeFleet({ b }, 'b.json')]),
  );
  for (const client of clients) assert.deepEqual(await client.toolNames(), ['a__hold', 'b__echo']);
  assert.ok((await node.stamp()).generation > before.generation);

  await expectNotices(clients, allLists, () => box.run(['remove', 'b']));
  await expectNotices(clients, ['tools'], () => box.run(['remove', 'a']));
  for (const client of clients) assert.deepEqual(await client.toolNames(), []);
  await release();
  await until('their processes end', () => node.serverProcesses.length === 0);
});

test('reordered lists make no new generation', async (t) => {
  const box = new Sandbox(t);
  const lists = (names) => ({ tools: names, resources: names, templates: names, prompts: names });
  const a = new Scripted(box, 'a', lists(['one', 'two', 'three']));
  const node = await box.serve({ a: a.entry });
  const [stamp, listings] = [await node.stamp(), await listingsOf(node)];

  a.rewrite(lists(['three', 'one', 'two']));
  assert.equal((await box.json(['refresh'])).changed, false);
  assert.equal(a.count('tools/list'), 2);
  assert.deepEqual(await node.stamp(), stamp);
  assert.deepEqual(await listingsOf(node), listings);
});

test('refresh reads the lists only if the expected generation and digest are served', async (t) => {
  const box = new Sandbox(t);
  const a = new Scripted(box, 'a', { tools: ['one'] });
  const node = await box.serve({ a: a.entry });
  const { generation, digest } = await node.stamp();
  a.rewrite({ tools: ['one', 'two'] });

  for (const [option, member, value, code] of [
    ['--expected-generation', 'expected_generation', generation + 1, 'catalog-generation-stale'],
    ['--expected-digest', 'expected_digest', '0'.repeat(64), 'catalog-digest-mismatch'],
  ]) {
    const { stderr } = await box.run(['refresh', option, `${value}`], { status: 1 });
    assert.ok(stderr.includes(code), stderr);
    const { status, json } = await node.http('POST', '/api/refresh', { body: { [member]: value } });
    assert.deepEqual([status, json.code], [409, code]);
  }
  assert.equal(a.count('tools/list'), 1);

  const expected = ['--expected-generation', `${generation}`, '--expected-digest', digest];
  const refreshed = await box.json(['refresh', ...expected]);
  assert.deepEqual([refreshed.changed, refreshed.catalog_generation], [true, generation + 1]);
  assert.deepEqual(namesOf((await box.json(['tools'])).tools), ['a__one', 'a__two']);
  await box.run(['refresh', ...expected], { status: 1 });
});

test('a refresh that fails keeps the lists that were read before', async (t) => {
  const box = new Sandbox(t);
  const a = new Scripted(box, 'a');
  const node = await box.serve({ a: a.entry });
  const stamp = await node.stamp();
  a.rewrite({ exitsOn: 'tools/list' });
  const { servers } = await box.json(['refresh', 'a'], { status: 1 });
  assert.equal(servers[0].error.code, 'child-unavailable');
  assert.deepEqual(await node.stamp(), stamp);
  assert.deepEqual(namesOf((await box.json(['tools'])).tools), ['a__echo', 'a__whoami']);
});

test('secrets are in no file, log or answer but that of export --secrets', async (t) => {
  const box = new Sandbox(t);
  const kinds = ['variable', 'argument', 'header', 'password', 'path', 'query'];
  // Random, so that a store that compresses its files cannot hide one by chance.
  const planted = Object.fromEntries(kinds.map((kind) => [kind, randomBytes(16).toString('hex')]));
  const { variable, argument, header, password, path, query } = planted;
  const local = (name, script) => {
    const { command, args } = scripted(box, name, script);
    return { command, args: [...args, `--key=${argument}`], env: { API_KEY: variable } };
  };
  const service = async (handler) => ({
    url: `http://127.0.0.1:${(await remote(box, handler)).port}/${path}/mcp?key=${query}`,
    headers: { Authorization: `Bearer ${header}` },
  });
  const complaint = `error: neither ${variable} nor ${argument} is a valid key`;
  const login = await remote(box, new ScriptedHttp().handler);
  const fleet = {
    talkative: local('talkative', { complaint }),
    dying: local('dying', { complaint, exitsOn: 'initialize' }),
    misspelt: { command: 'no-such-launcher', args: [argument] },
    far: await service(new ScriptedHttp().handler),
    refusing: await service((request, response) => {
      const error = { code: -32600, message: `${request.headers.authorization} at ${request.url}` };
      response.writeHead(400, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ jsonrpc: '2.0', id: null, error }));
    }),
    login: { url: login.url.replace('//', `//ada:${password}@`) },
  };
  const node = await box.serve(fleet);
  const token = await box.createToken('guest');
  const client = await connect(box, { token });
  assert.equal((await client.json('talkative__whoami')).env.API_KEY, variable);
  assert.equal(login.requests[0].headers.authorization, `Basic ${btoa(`ada:${password}`)}`);
  assert.match((await box.run(['logs', 'dying'])).stdout, /neither .* is a valid key/);

  const texts = new Map();
  const reports = [['servers'], ['tools'], ['export'], ['token', 'list'], ['connect', 'zed']];
  const logs = Object.keys(fleet).map((name) => ['logs', name]);
  for (const args of [...reports, ...logs, ['import', box.path('fleet.json')]])
    for (const words of [args, [...args, '--json']])
      texts.set(words.join(' '), JSON.stringify(await box.run(words)));
  texts.set('refresh', JSON.stringify(await box.run(['refresh', '--json'], { status: 1 })));
  const revealed = (await box.run(['export', '--secrets'])).stdout;
  await node.kill();
  texts.set("the node's log", node.program.stderr);
  for (const file of readdirSync(box.data, { recursive: true, withFileTypes: true }))
    if (file.isFile())
      texts.set(file.name, readFileSync(join(file.parentPath, file.name), 'latin1'));

  const leaks = Object.entries({ ...planted, token }).flatMap(([kind, secret]) =>
    [...texts].filter(([, text]) => text.includes(secret)).map(([place]) => `${kind} in ${place}`),
  );
  assert.deepEqual(leaks, []);
  assert.deepEqual(
    kinds.filter((kind) => revealed.includes(planted[kind])),
    kinds,
  );
});

const newKey = () => `${randomBytes(32).toString('base64')}\n`;

const wreck = (path) => writeFileSync(path, 'wreckage '.repeat(100));

/** Damage that `harm` does to each of the store's files with such a name. */
const inStore = (pattern, harm) => (box) => {
  const names = readdirSync(box.path('data/store')).filter((name) => pattern.test(name));
  assert.notDeepEqual(names, []);
  for (const name of names) harm(box.path(`data/store/${name}`));
};

for (const [fault, damage, cause] of [
  ['a wrong key', (box) => box.write('data/secret.key', newKey()), /key/],
  ['a lost key', (box) => rmSync(box.path('data/secret.key')), /secret\.key/],
  ['a wrecked store', inStore(/^MANIFEST/, wreck), /store/],
  ['a store whose records are wrecked', inStore(/\.(log|sst)$/, wreck), /store/],
  ['a store that has lost its records', inStore(/\.(log|sst)$/, rmSync), /store/],
  ['a store that has lost its CURRENT file', inStore(/^CURRENT$/, rmSync), /store/],
])
  test(`with ${fault}, serve --import exits 1 and serves nothing`, async (t) => {
    const box = new Sandbox(t);
    const a = new Scripted(box, 'a');
    await (await box.serve({ a: a.entry })).kill();
    const starts = a.count('start');
    damage(box);

    const serving = box.start([
      'serve',
      '--listen',
      '127.0.0.1:0',
      '--import',
      box.path('fleet.json'),
    ]);
    await until(
      'it ends or listens',
      () => serving.hasEnded || serving.stderr.includes('listening'),
    );
    assert.equal(serving.status, 1, serving.stderr);
    assert.match(serving.stderr, cause);
    assert.doesNotMatch(serving.stderr, /listening/);
    assert.match((await box.run(['import', box.path('fleet.json')], { status: 1 })).stderr, cause);
    assert.equal(a.count('start'), starts);
  });

test('a key that has moved opens the store through FLEETGATE_SECRET_KEY_FILE', async (t) => {
  const box = new Sandbox(t);
  await (await box.serve({ a: { ...scripted(box, 'a'), env: { API_KEY: 'kept' } } })).kill();
  renameSync(box.path('data/secret.key'), box.path('moved.key'));
  await box.listen([], { env: { FLEETGATE_SECRET_KEY_FILE: box.path('moved.key') } });
  assert.equal((await (await connect(box)).json('a__whoami')).env.API_KEY, 'kept');
});
