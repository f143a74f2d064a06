import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ScriptedHttp } from './servers/scripted-http.js';
import { connect } from './support/clients.js';
import { Sandbox } from './support/sandbox.js';
import { remote, Scripted, scripted } from './support/servers.js';
import { until } from './support/wait.js';

const tools = ['crash', 'echo', 'hold', 'shout', 'whoami'];
const childIn = ({ actors }) => actors.find(({ kind }) => kind === 'child');

/** A node with the server `a`, and a client for which it runs. */
async function openNode(t, script) {
  const box = new Sandbox(t);
  const server = new Scripted(box, 'a', { tools, ...script });
  const node = await box.serve({ a: server.entry });
  const client = await connect(box);
  const { pid } = await client.json('a__whoami');
  const log = (last, lines = 0) => client.text('a__shout', { lines, last });
  return { box, node, server, client, pid, log };
}

test('actors shows each actor under the supervisor, with its calls and its process', async (t) => {
  const { box, node, server, client, pid } = await openNode(t);
  const held = client.text('a__hold', { file: box.path('release') });
  await server.sees('call hold');

  const { actors } = await box.json(['actors']);
  const [supervisor, ...others] = actors;
  assert.deepEqual([supervisor.kind, supervisor.parent], ['supervisor', null]);
  const of = (wanted) => actors.find(({ kind }) => kind === wanted);
  const kinds = new Set(others.map(({ kind }) => kind));
  assert.deepEqual([...kinds].sort(), ['child', 'generation', 'graph', 'group', 'session']);
  for (const actor of others)
    assert.equal(actor.parent, (actor.kind === 'group' ? of('graph') : supervisor).id);
  for (const actor of actors) {
    assert.match(actor.id, new RegExp(`^${actor.kind}-\\d+$`));
    assert.deepEqual([actor.state, actor.restarts, actor.last_error], ['running', 0, null]);
    assert.ok(Number.isInteger(actor.mailbox) && actor.messages > 0, JSON.stringify(actor));
    assert.equal(actor.pid, actor.kind === 'child' ? pid : null);
  }
  assert.deepEqual([of('child').label, of('child').open_calls], ['a', 1]);
  assert.match(of('session').label, /^owner/);
  assert.equal(of('session').open_calls, 1);
  assert.match(of('generation').label, new RegExp(`\\b${(await node.stamp()).generation}\\b`));

  const [heading, root, ...branches] = (await box.run(['actors'])).stdout.trimEnd().split('\n');
  assert.match(heading, /^ACTOR +STATE +MAILBOX +MESSAGES +CALLS +RESTARTS +PID +FOR +LAST ERROR$/);
  assert.ok(root.startsWith(`${supervisor.id} `), root);
  assert.deepEqual(
    branches.map((line) => line.match(/^ *[|`]- (\S+)/)[1]),
    others.map(({ id }) => id),
  );
  assert.match(branches.join('\n'), new RegExp(`child-\\d+ +running +\\d+ +\\d+ +1 +0 +${pid} +a`));
  box.write('release');
  await held;
});

test('actors ID keeps a crash among its events, however many messages follow', async (t) => {
  const { box, node, client } = await openNode(t);
  await client.call('a__crash');
  for (let n = 0; n < 20; n++) await client.text('a__echo', { text: 'later' });
  const { id } = await node.childWith('a', { restarts: 1 });

  const { actors } = await box.json(['actors', id]);
  assert.deepEqual(
    actors.map((actor) => [actor.id, actor.last_error.code]),
    [[id, 'child-unavailable']],
  );
  const [{ events }] = actors;
  const ages = events.map(({ age_ms: age }) => age);
  assert.deepEqual(
    ages,
    ages.toSorted((a, b) => b - a),
  );
  assert.equal(events.filter(({ event }) => event.startsWith('got ')).length, 16);
  assert.ok(events.some(({ event }) => event.includes('exited with status 3')));

  const { stdout } = await box.run(['actors', id]);
  assert.match(stdout, /^Restarts +1\nLast error +a exited with status 3/m);
  assert.match(stdout, /^ +[\d.]+ s ago +restarts$/m);
  assert.equal(childIn((await node.http('GET', `/api/actors/${id}`)).json).id, id);
});

test('an id that names no actor, and a name that is no server, are not found', async (t) => {
  const { box, node } = await openNode(t);
  const [{ id }] = await node.actors('child');
  for (const unknown of ['child-999999', 'nonsense', id.replace('child', 'session')]) {
    const { stderr } = await box.run(['actors', unknown], { status: 1 });
    assert.match(stderr, /fleetgate actors \[not-found\]/);
    const { status, json } = await node.http('GET', `/api/actors/${unknown}`);
    assert.deepEqual([status, json.code], [404, 'not-found']);
  }
  for (const words of [
    ['actors', 'nonsense', '--watch'],
    ['logs', 'nobody', '-f'],
    ['restart', 'nobody'],
  ])
    assert.match((await box.run(words, { status: 1 })).stderr, /\[not-found\]/);
});

test('--watch and ?watch=true report again, and so show a restart', async (t) => {
  const { box, node, client } = await openNode(t);
  const [plain, json] = [
    box.start(['actors', '--watch']),
    box.start(['actors', '--watch', '--json']),
  ];
  const { events } = await node.follow('/api/actors?watch=true');
  await until('each has reported', () => plain.stdout && json.reports.length && events.length);
  for (const first of [json.reports[0], events[0]]) assert.equal(childIn(first).restarts, 0);

  await client.call('a__crash');
  await until('the table shows it', () => plain.stdout.includes('exited with status 3'));
  await until('the JSON lines show it', () => childIn(json.reports.at(-1)).restarts === 1);
  await until('the stream shows it', () => childIn(events.at(-1)).restarts === 1);
});

test('a watch of one actor ends with an error when that actor has gone', async (t) => {
  const { node, client } = await openNode(t);
  const [{ id }] = await node.actors('session');
  const stream = await node.follow(`/api/actors/${id}?watch=true`);
  await until('it has reported', () => stream.events.length);
  await client.close();
  await until('the stream ends', () => stream.hasEnded);
  assert.equal(stream.events.at(-1).error.code, 'not-found');
});

test('logs -f and ?follow=true give each line once, across a crash and a restart', async (t) => {
  const { box, node, server, client, log } = await openNode(t);
  await log('before');
  const [plain, json] = [box.start(['logs', 'a', '-f']), box.start(['logs', 'a', '-f', '--json'])];
  const { events } = await node.follow('/api/servers/a/log?follow=true');
  const views = [
    () => plain.stdout.split('\n').slice(0, -1),
    () => json.reports.flatMap(({ lines }) => lines),
    () => events.flatMap(({ lines }) => lines),
  ];
  const allShow = (line) => until(`all show ${line}`, () => views.every((v) => v().includes(line)));
  await allShow('before');

  server.rewrite({ tools, complaint: 'started' });
  await client.call('a__crash');
  await log('after the crash');
  await box.run(['restart', 'a']);
  await log('after the restart');
  await allShow('after the restart');
  const expected = ['before', 'started', 'after the crash', 'started', 'after the restart'];
  for (const view of views) assert.deepEqual(view(), expected);
});

test('?after= waits for the next line, and counts the lines that are gone', async (t) => {
  const { node, log } = await openNode(t);
  const read = async (query = '') => (await node.http('GET', `/api/servers/a/log${query}`)).json;
  const logged = (line) =>
    until(`${line} is logged`, async () => (await read()).lines.at(-1) === line);
  await log('one');
  await logged('one');
  assert.deepEqual(await read(), { lines: ['one'], next: 1, skipped: 0 });

  const waiting = read('?after=1');
  await log('two');
  assert.deepEqual(await waiting, { lines: ['two'], next: 2, skipped: 0 });

  await log('last', 200);
  await logged('last');
  const { lines, next, skipped } = await read('?after=2');
  assert.ok(skipped > 0);
  assert.deepEqual([skipped + lines.length, next], [201, 203]);
});

test('watchers and followers do not keep a node from stopping, and end with it', async (t) => {
  const { box, node, log } = await openNode(t);
  await log('a line');
  const followers = [box.start(['actors', '--watch']), box.start(['logs', 'a', '-f'])];
  await until('each has reported', () => followers.every(({ stdout }) => stdout));
  await box.run(['stop']);
  assert.equal((await node.program.ended()).status, 0);
  for (const follower of followers)
    assert.match((await follower.ended()).stderr, /\[node-unavailable\]/);
});

test('only the owner may inspect, trace or restart', async (t) => {
  const { box, node, client, pid } = await openNode(t);
  const guest = await box.createToken('guest');
  const [{ id }] = await node.actors('child');
  for (const [method, path] of [
    ['GET', '/api/actors'],
    ['GET', `/api/actors/${id}`],
    ['GET', '/api/actors?watch=true'],
    ['GET', '/api/servers/a/log?after=0'],
    ['GET', '/api/servers/a/log?follow=true'],
    ['POST', '/api/servers/a/restart'],
    ['POST', '/api/trace?payloads=true'],
  ]) {
    assert.equal((await node.http(method, path, { token: guest })).status, 403, path);
    assert.equal((await node.http(method, path, { token: null })).status, 401, path);
  }
  assert.equal((await client.json('a__whoami')).pid, pid);
});

test('no report shows a secret, a token, a session id or what a call carried', async (t) => {
  const box = new Sandbox(t);
  const [variable, argument, header, path, payload] = [1, 2, 3, 4, 5].map(
    (n) => `hush-hush-hush-${n}`,
  );
  const local = scripted(box, 'local', { tools, complaint: `using ${variable} and ${argument}` });
  const far = await remote(box, new ScriptedHttp().handler);
  const broken = await remote(box, (_, response) => response.writeHead(500).end(header));
  const reach = ({ url }) => ({ url: `${url}/${path}`, headers: { 'X-Api-Key': header } });
  const node = await box.serve({
    local: { ...local, args: [...local.args, '--api-key', argument], env: { API_KEY: variable } },
    far: reach(far),
    broken: reach(broken),
  });
  const token = await box.createToken('guest');
  const client = await connect(box, { token });
  await client.call('local__crash');
  for (const name of ['local__echo', 'far__echo']) await client.text(name, { text: payload });

  const followers = [box.start(['actors', '--watch']), box.start(['logs', 'local', '-f'])];
  await until('each has reported', () => followers.every(({ stdout }) => stdout));
  const shown = followers.map(({ stdout }) => stdout);
  for (const { id } of (await box.json(['actors'])).actors)
    shown.push((await node.http('GET', `/api/actors/${id}`)).text);
  for (const name of ['local', 'broken']) {
    shown.push((await node.http('GET', `/api/servers/${name}/log`)).text);
    shown.push((await node.http('POST', `/api/servers/${name}/restart`)).text);
  }
  const text = shown.join('\n');
  assert.match(text, /using \S+ and/);
  const { sessionId } = client.transport;
  for (const secret of [variable, argument, header, path, payload, token, node.token, sessionId])
    assert.ok(!text.includes(secret), `${secret} is shown in:\n${text}`);
});
