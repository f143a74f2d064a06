import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect, eras, namesOf } from './support/clients.js';
import { Sandbox } from './support/sandbox.js';
import { Scripted, scripted } from './support/servers.js';
import { until } from './support/wait.js';

const controlRoutes = [
  ['GET', '/api/servers'],
  ['POST', '/api/servers'],
  ['DELETE', '/api/servers/a'],
  ['GET', '/api/servers/a/log'],
  ['POST', '/api/import'],
  ['GET', '/api/export?secrets=true'],
  ['POST', '/api/refresh'],
  ['GET', '/api/tools'],
  ['POST', '/api/tools/a__echo'],
  ['GET', '/api/tokens'],
  ['POST', '/api/tokens'],
  ['DELETE', '/api/tokens/guest'],
  ['POST', '/api/attach'],
  ['POST', '/api/stop'],
];

/** The body of a request that must be answered with this status. */
async function answerOf(node, status, method, path, body) {
  const answer = await node.http(method, path, { body });
  assert.equal(answer.status, status, `${method} ${path}: ${answer.text}`);
  return answer.json;
}

function assertProblem({ status, headers, json }, expectedStatus, code) {
  assert.deepEqual([status, json.status, json.code], [expectedStatus, expectedStatus, code]);
  assert.equal(headers['content-type'], 'application/problem+json');
  assert.ok(json.title && json.detail);
}

test('REST adds, calls, refreshes, exports and removes a server', async (t) => {
  const box = new Sandbox(t);
  const node = await box.listen();
  const a = new Scripted(box, 'a', { complaint: 'all hands on deck' });
  const body = { name: 'my server', entry: { ...a.entry, env: { KEY: 'sesame' } } };
  const actionOf = ({ servers }) => servers[0].action;

  assert.equal(actionOf(await answerOf(node, 201, 'POST', '/api/servers', body)), 'added');
  assert.equal(actionOf(await answerOf(node, 200, 'POST', '/api/servers', body)), 'unchanged');
  const { state, prefix, tools, transport } = await node.probed('my server');
  assert.deepEqual([state, prefix, tools, transport], ['ready', 'my_server', 2, 'stdio']);
  const listed = await answerOf(node, 200, 'GET', '/api/tools');
  assert.deepEqual(namesOf(listed.tools), ['my_server__echo', 'my_server__whoami']);
  const called = await answerOf(node, 200, 'POST', '/api/tools/my_server__echo', { text: 'ahoy' });
  assert.deepEqual(called.content, [{ type: 'text', text: 'ahoy' }]);
  const { lines } = await answerOf(node, 200, 'GET', '/api/servers/my%20server/log');
  assert.match(lines.join('\n'), /all hands on deck/);

  a.rewrite({ tools: ['echo'] });
  const refreshed = await answerOf(node, 200, 'POST', '/api/refresh', { servers: ['my server'] });
  assert.deepEqual([refreshed.changed, refreshed.servers[0].tools], [true, 1]);

  const keyIn = async (path) =>
    (await answerOf(node, 200, 'GET', path)).mcpServers['my server'].env.KEY;
  assert.equal(await keyIn('/api/export'), '<redacted>');
  assert.equal(await keyIn('/api/export?secrets=true'), 'sesame');
  assert.equal(
    actionOf(await answerOf(node, 200, 'DELETE', '/api/servers/my%20server')),
    'removed',
  );
  assert.deepEqual((await node.fleet()).servers, []);
});

test('REST imports and prunes by source, and works in the directory that it is given', async (t) => {
  const box = new Sandbox(t);
  const node = await box.listen();
  const [entry, workspace] = [scripted(box, 'a'), box.directory('project')];
  const importing = async (servers) => {
    const body = { source: 'inventory', prune: true, servers };
    const report = await answerOf(node, 200, 'POST', '/api/import', body);
    return report.servers.map(({ id, action }) => `${id} ${action}`).sort();
  };
  assert.deepEqual(await importing([{ name: 'a', entry }]), ['a added']);
  const db = `db@${workspace}`;
  assert.deepEqual(await importing([{ name: 'db', entry, workspace }]), [
    'a removed',
    `${db} added`,
  ]);
  await node.probed(db);

  assert.deepEqual((await answerOf(node, 200, 'GET', '/api/tools')).tools, []);
  const path = `/api/tools/db__whoami?directory=${encodeURIComponent(workspace)}`;
  const { content } = await answerOf(node, 200, 'POST', path);
  assert.equal(JSON.parse(content[0].text).cwd, workspace);
});

test('REST makes, lists and revokes tokens, and stops the node', async (t) => {
  const box = new Sandbox(t);
  const node = await box.listen();
  const { token } = await answerOf(node, 201, 'POST', '/api/tokens', { name: 'ada' });
  assert.equal((await node.mcp('tools/list', { token })).status, 200);
  const listed = await answerOf(node, 200, 'GET', '/api/tokens');
  assert.deepEqual(listed, { tokens: [{ name: 'ada', profile: 'default', expires: null }] });
  assert.deepEqual(await answerOf(node, 200, 'DELETE', '/api/tokens/ada'), { tokens: [] });
  assert.equal((await node.mcp('tools/list', { token })).status, 401);

  await answerOf(node, 202, 'POST', '/api/stop');
  assert.equal((await node.program.ended()).status, 0);
});

test('REST failures are problem documents with a code', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve({ a: scripted(box, 'a', { tools: ['crash'] }) });
  for (const [method, path, body, status, code] of [
    ['GET', '/api/nothing', undefined, 404, 'not-found'],
    ['DELETE', '/api/servers/missing', undefined, 404, 'not-found'],
    ['POST', '/api/tools/missing', {}, 404, 'not-found'],
    ['PUT', '/api/servers', {}, 405, 'invalid-input'],
    ['POST', '/api/servers', '{"name":', 400, 'invalid-input'],
    ['POST', '/api/servers', { name: 'b', entry: {} }, 400, 'invalid-input'],
    ['POST', '/api/servers', { name: 'a', entry: { command: 'true' } }, 409, 'name-taken'],
    ['POST', '/api/refresh', { expected_generaton: 1 }, 400, 'invalid-input'],
    ['POST', '/api/tools/a__crash', [], 400, 'invalid-input'],
    ['GET', '/api/tools?directory=relative', undefined, 400, 'invalid-input'],
    ['POST', '/api/tools/a__crash', {}, 502, 'child-unavailable'],
  ])
    assertProblem(await node.http(method, path, { body }), status, code);
});

test('without a valid token, /mcp and each control route answer 401', async (t) => {
  const box = new Sandbox(t);
  const node = await box.listen();
  for (const token of [null, 'wrong', node.token.slice(0, -1), `${node.token}x`]) {
    const { status, headers, json } = await node.mcp('tools/list', { token });
    assert.deepEqual([status, json.error.data.code], [401, 'authorization-required']);
    assert.match(headers['www-authenticate'], /^Bearer/);
    for (const [method, path] of controlRoutes)
      assertProblem(await node.http(method, path, { token }), 401, 'authorization-required');
  }
  assert.equal((await node.http('GET', '/healthz', { token: null })).status, 200);
});

test('a named token gets 403 on each control route', async (t) => {
  const box = new Sandbox(t);
  const node = await box.listen();
  const token = await box.createToken('guest');
  for (const [method, path] of controlRoutes)
    assertProblem(await node.http(method, path, { token }), 403, 'authorization-denied');
});

test('--anonymous opens /mcp alone, to a principal of its own', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve({ a: scripted(box, 'a') }, { args: ['--anonymous'] });
  const owners = await (await connect(box)).json('a__whoami');
  for (const era of eras) {
    const stranger = await connect(box, { era, token: null });
    assert.notEqual((await stranger.json('a__whoami')).pid, owners.pid);
  }
  assert.equal((await node.mcp('tools/list', { token: 'wrong' })).status, 401);
  for (const [method, path] of controlRoutes)
    assertProblem(await node.http(method, path, { token: null }), 401, 'authorization-required');
});

test('--anonymous is refused for a node with a public address', async (t) => {
  const box = new Sandbox(t);
  const args = ['--listen', '127.0.0.1:0', '--anonymous', '--public-url', 'https://mcp.invalid'];
  assert.match((await box.run(['serve', ...args], { status: 1 })).stderr, /--anonymous/);
});

test('/readyz waits for a first probe, but for no more than its 5 s', async (t) => {
  const box = new Sandbox(t);
  const file = box.writeFleet({ mute: scripted(box, 'mute', { ignores: ['tools/list'] }) });
  const began = performance.now();
  const node = await box.listen(['--import', file]);
  await until('the node is ready', async () => {
    const { status, json } = await node.http('GET', '/readyz', { token: null });
    assert.deepEqual([status, json], json.ready ? [200, { ready: true }] : [503, { ready: false }]);
    return json.ready;
  });
  assert.ok(performance.now() - began >= 5000);
  assert.equal((await node.server('mute')).state, 'starting');
});

test('a request that names its tool ambiguously reaches no server', async (t) => {
  const box = new Sandbox(t);
  const a = new Scripted(box, 'a');
  const node = await box.serve({ a: a.entry });
  const name = 'a__echo';
  for (const key of ['name', 'n\\u0061me', 'Name']) {
    const { status } = await node.mcp('tools/call', { name, members: `"${key}":"a__whoami"` });
    assert.equal(status, 400);
  }
  const { status, json } = await node.mcp('tools/call', {
    name,
    headers: { 'mcp-name': 'a__whoami' },
  });
  assert.deepEqual([status, json.error.code], [400, -32020]);
  assert.deepEqual(
    a.journal.filter((event) => event.startsWith('call')),
    [],
  );
});
