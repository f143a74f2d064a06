import assert from 'node:assert/strict';
import { test } from 'node:test';
import { langfuseHandler } from './servers/langfuse.js';
import { ScriptedHttp } from './servers/scripted-http.js';
import { Sandbox } from './support/sandbox.js';
import { remote } from './support/servers.js';
import { auditRecords, restart, tokenFor } from './support/team.js';
import { until } from './support/wait.js';

const readOnly = (name, schema) =>
  JSON.stringify({
    name,
    inputSchema: { type: 'object', ...schema },
    annotations: { readOnlyHint: true },
  });

const mirror = readOnly('mirror', {
  properties: {
    state: { enum: ['open', 'closed'] },
    limit: { type: 'integer', minimum: 1, maximum: 50 },
    share: { type: 'number', exclusiveMaximum: 1 },
    labels: { type: 'array', items: { type: 'string' } },
    owner: { anyOf: [{ $ref: '#/$defs/user' }, { type: 'null' }] },
    code: { type: 'string', pattern: '^x$' },
  },
  required: ['state'],
  additionalProperties: false,
  $defs: { user: { type: 'object', required: ['id'] } },
});

const issues = {
  title: 'Open issues',
  server: 'a',
  tool: 'mirror',
  arguments: { state: 'open', share: 0.25 },
  fields: ['params.arguments.state'],
  interval_s: 30,
};

const allowedErase = { server: 'a', tool: 'erase', allow: true };

const profiles = {
  crew: { role: 'viewer' },
  guest: { role: 'viewer', allow: ['b__status'] },
  careful: { role: 'viewer', read_only: true },
};

/** A node whose servers `a` and `b` both have the tool `status`. */
async function serveWidgets(t, widgets = {}) {
  const box = new Sandbox(t);
  const script = { tools: [mirror, readOnly('status'), 'erase'] };
  const [a, b] = [new ScriptedHttp(script), new ScriptedHttp({ tools: [readOnly('status')] })];
  const mcpServers = {
    a: { url: (await remote(box, a.handler)).url },
    b: { url: (await remote(box, b.handler)).url },
  };
  const declare = (widgets) => box.write('fleet.json', { mcpServers, profiles, widgets });
  const node = await box.listen();
  await box.run(['import', declare(widgets)]);
  return { box, node, a, script, declare };
}

const run = (node, name, token) => node.http('POST', `/api/widgets/${name}`, { token });
const callsAt = ({ journal }) => journal.filter((event) => event.startsWith('call'));

async function put(node, name, body) {
  const { status, text } = await node.http('PUT', `/api/widgets/${name}`, { body });
  assert.ok([200, 201].includes(status), text);
}

async function listed(node, token) {
  const { widgets } = (await node.http('GET', '/api/widgets', { token })).json;
  return Object.fromEntries(widgets.map(({ name, ...keys }) => [name, keys]));
}

/** Checks that a widget is refused, and that the list gives the same cause. */
async function assertRefused(node, name, code, cause) {
  const { json, text } = await run(node, name);
  assert.equal(json.code, code, `${name}: ${text}`);
  assert.match(json.message, cause);
  const { error } = (await listed(node))[name];
  assert.deepEqual([error?.code, error?.message], [code, json.message]);
}

test('a widget from a file or a PUT makes its call, and outlives a restart', async (t) => {
  const { box, node } = await serveWidgets(t, { filed: issues });
  await put(node, 'added', issues);
  await put(node, 'bare', { tool: 'b__status' });
  const widgets = await listed(node);
  assert.deepEqual(Object.keys(widgets), ['added', 'bare', 'filed']);
  for (const name of ['added', 'filed'])
    assert.deepEqual(widgets[name], { ...widgets[name], ...issues, error: null });
  assert.equal(widgets.filed.source, box.path('fleet.json'));
  assert.deepEqual([widgets.bare.interval_s, widgets.bare.error], [60, null]);

  const later = await restart(box);
  assert.deepEqual(await listed(later), widgets);
  for (const name of ['added', 'filed']) {
    const { params } = JSON.parse((await run(later, name)).json.content[0].text);
    assert.deepEqual([params.name, params.arguments], ['mirror', issues.arguments]);
  }
  assert.equal((await run(later, 'bare')).json.content[0].text, 'status');
  assert.equal((await later.http('DELETE', '/api/widgets/added')).status, 200);
  assert.equal((await run(later, 'added')).status, 404);
  assert.deepEqual(Object.keys(await listed(await restart(box))), ['bare', 'filed']);
});

test("only its file changes a file's widget, and an export imports elsewhere", async (t) => {
  const { box, node, declare } = await serveWidgets(t, { filed: issues, old: issues });
  for (const [method, body] of [['PUT', allowedErase], ['DELETE']])
    assert.equal((await node.http(method, '/api/widgets/filed', { body })).status, 409, method);
  await put(node, 'added', allowedErase);
  await box.run(['import', '--prune', declare({ filed: { ...issues, title: 'Renamed' } })]);
  const widgets = await listed(node);
  assert.deepEqual([Object.keys(widgets), widgets.filed.title], [['added', 'filed'], 'Renamed']);

  const elsewhere = new Sandbox(t);
  const { stdout } = await box.run(['export', '--secrets']);
  await box.run(['import', box.write('again.json', { widgets: JSON.parse(stdout).widgets })]);
  assert.deepEqual(await listed(node), widgets);
  const file = elsewhere.write('copy.json', stdout);
  await elsewhere.listen();
  await elsewhere.run(['import', file]);
  assert.deepEqual(await listed(elsewhere.node), {
    added: { ...widgets.added, source: file },
    filed: { ...widgets.filed, source: file },
  });
});

test('a faulty declaration is refused, and names its key', async (t) => {
  const { box, node, declare } = await serveWidgets(t);
  for (const [key, value] of [
    ['tool', undefined],
    ['arguments', []],
    ['fields', 'total'],
    ['interval_s', 4],
    ['interval_s', 86401],
    ['arguments', { id: 1e23 }],
    ['allow', 'yes'],
    ['server', undefined],
    ['colour', 'red'],
  ]) {
    const body = { ...issues, allow: true, [key]: value };
    const { status, text } = await node.http('PUT', '/api/widgets/faulty', { body });
    assert.ok(status === 400 && text.includes(key), `${key}: ${status} ${text}`);
    const { stdout, stderr } = await box.run(['import', declare({ faulty: body })], { status: 1 });
    assert.match(stdout + stderr, new RegExp(key));
  }
  assert.deepEqual(await listed(node), {});
});

test('a tool that is missing, ambiguous or not read-only is not called', async (t) => {
  const { node, a } = await serveWidgets(t, {
    missing: { tool: 'vanished' },
    misplaced: { server: 'b', tool: 'mirror' },
    ambiguous: { tool: 'status' },
    harmful: { tool: 'erase' },
  });
  await assertRefused(node, 'missing', 'not-found', /vanished/);
  await assertRefused(node, 'misplaced', 'not-found', /mirror/);
  await assertRefused(node, 'ambiguous', 'invalid-input', /a, b/);
  await assertRefused(node, 'harmful', 'authorization-denied', /read-only/);
  assert.deepEqual(callsAt(a), []);

  await put(node, 'named', { server: 'a', tool: 'status' });
  await put(node, 'allowed', allowedErase);
  for (const name of ['named', 'allowed']) assert.equal((await run(node, name)).status, 200);
  assert.deepEqual(callsAt(a), ['call status', 'call erase']);
  await put(node, 'allowed', { tool: 'erase', arguments: { all: true } });
  await assertRefused(node, 'allowed', 'authorization-denied', /read-only/);
});

test("arguments are checked against the tool's schema, even for an allowed call", async (t) => {
  const { node, a } = await serveWidgets(t);
  for (const [key, value] of [
    ['state', undefined],
    ['state', 'ajar'],
    ['limit', '5'],
    ['limit', 2.5],
    ['limit', 0],
    ['limit', 51],
    ['share', 1],
    ['labels', ['bug', 7]],
    ['owner', {}],
    ['colour', 'red'],
  ]) {
    const given = { state: 'open', [key]: value };
    await put(node, 'wrong', { server: 'a', tool: 'mirror', arguments: given, allow: true });
    await assertRefused(node, 'wrong', 'invalid-input', new RegExp(key));
  }
  assert.deepEqual(callsAt(a), []);

  for (const given of [
    { limit: 1, share: 0.1, labels: [], owner: null, code: 'left to the server' },
    { limit: 50, share: -1.5e-7, labels: ['"⚓"\n'], owner: { id: 1, weight: 0.3 } },
  ]) {
    await put(node, 'right', { tool: 'mirror', arguments: { state: 'open', ...given } });
    const { status, json, text } = await run(node, 'right');
    assert.equal(status, 200, text);
    const { params } = JSON.parse(json.content[0].text);
    assert.deepEqual(params.arguments, { state: 'open', ...given });
  }
});

test('each call is checked against the definition that is served then', async (t) => {
  const { box, node, a, script } = await serveWidgets(t, { issues });
  for (const [tool, code, cause] of [
    [readOnly('mirror', { required: ['project'] }), 'invalid-input', /project/],
    ['mirror', 'authorization-denied', /read-only/],
    ['other', 'not-found', /mirror/],
  ]) {
    script.tools = [tool];
    await box.run(['refresh', 'a']);
    await assertRefused(node, 'issues', code, cause);
  }
  assert.deepEqual(callsAt(a), []);
});

test('a widget runs as its viewer, and shows only to those who may use its tool', async (t) => {
  const { node, a } = await serveWidgets(t, {
    issues,
    status: { server: 'b', tool: 'status' },
    ambiguous: { tool: 'status' },
    allowed: allowedErase,
  });
  const [crew, guest, careful] = await Promise.all(
    Object.keys(profiles).map((name) => tokenFor(node, name)),
  );
  const body = { arguments: { state: 'closed' }, state: 'closed', tool: 'erase' };
  const { json } = await node.http('POST', '/api/widgets/issues', { token: crew, body });
  assert.deepEqual(JSON.parse(json.content[0].text).params.arguments, issues.arguments);
  const record = await until(
    'the call is recorded',
    async () => (await auditRecords(node, { kind: 'call' }))[0],
  );
  assert.deepEqual([record.principal, record.server], ['crew', 'a']);
  assert.ok(!(await listed(node, crew)).issues.source);

  const seen = await listed(node, guest);
  assert.deepEqual([Object.keys(seen), seen.status.error], [['status'], null]);
  assert.equal((await run(node, 'status', guest)).status, 200);
  const [hidden, absent] = [await run(node, 'issues', guest), await run(node, 'absent', guest)];
  assert.deepEqual([hidden.status, hidden.text], [404, absent.text.replaceAll('absent', 'issues')]);
  assert.equal((await run(node, 'allowed', careful)).status, 404);
  assert.deepEqual(callsAt(a), ['call mirror']);
});

test('the Langfuse widget comes and goes with its tool', async (t) => {
  const { box, node } = await serveWidgets(t);
  assert.equal((await run(node, 'langfuse')).status, 404);
  const { url } = await remote(box, langfuseHandler({}));
  await box.run(['import', box.writeFleet({ traces: { url } }, 'traces.json')]);
  await assertRefused(node, 'langfuse', 'authorization-denied', /read-only/);
  assert.equal((await listed(node)).langfuse.shipped, true);
  await box.run(['remove', 'traces']);
  assert.deepEqual(await listed(node), {});
});
