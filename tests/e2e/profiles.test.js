import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { test } from 'node:test';
import { connect, eras, expectNotices, failureOf, namesOf } from './support/clients.js';
import { Issuer, nowInSeconds } from './support/issuer.js';
import { greeting, requestText } from './support/node.js';
import { Sandbox } from './support/sandbox.js';
import { Scripted } from './support/servers.js';
import { modernRequest, restart, serveTeam, Session, tokenFor, writeTeam } from './support/team.js';
import { patienceMs, until } from './support/wait.js';

/** Unconfined, so that these tests also run where there are no user namespaces. */
function server(box, name, script) {
  const made = new Scripted(box, name, { obliging: true, ...script });
  made.entry.unconfined = true;
  return made;
}

const tool = (name, readOnlyHint) =>
  JSON.stringify({ name, inputSchema: { type: 'object' }, annotations: { readOnlyHint } });

const twoServers = (box) => ({
  a: server(box, 'a', {
    tools: [tool('look', true), tool('wipe', false), 'echo'],
    prompts: ['look', 'plan'],
    resources: ['map', 'safe'],
  }).entry,
  b: server(box, 'b', { tools: [tool('look', true)], prompts: ['tale'], resources: ['log'] }).entry,
});

/** The names of all tools, of all prompts and of all resources, each joined by spaces. */
async function listsOf(node, token) {
  const list = async (family) =>
    namesOf((await node.mcp(`${family}/list`, { token })).json.result[family]).join(' ');
  return [await list('tools'), await list('prompts'), await list('resources')];
}

const sessionFor = async (node, profile) => Session.open(node, await tokenFor(node, profile));
const aliasOf = (id, uri) =>
  `fleetgate://${createHash('sha256').update(id).digest('hex').slice(0, 8)}/${uri}`;

test('rules allow and deny servers, tools, prompts and resources, and deny wins', async (t) => {
  const box = new Sandbox(t);
  const all = ['a__echo a__look a__wipe b__look', 'a__look a__plan b__tale', 'log map safe'];
  const onlyB = ['b__look', 'b__tale', 'log'];
  const cases = [
    [{}, all],
    [{ allow: [] }, ['', '', '']],
    [{ allow: ['server:b'] }, onlyB],
    [{ allow: ['b'] }, onlyB],
    [{ allow: ['b__*'] }, onlyB],
    [{ deny: ['server:a*'] }, onlyB],
    [{ allow: ['*__look'] }, ['a__look b__look', 'a__look', '']],
    [{ allow: ['tool:a__*'] }, ['a__echo a__look a__wipe', '', '']],
    [{ allow: ['prompt:*l*n'] }, ['', 'a__plan', '']],
    [{ allow: ['resource:*map', 'scripted://log'] }, ['', '', 'log map']],
    [{ deny: ['tool:*look'] }, ['a__echo a__wipe', all[1], all[2]]],
    [{ deny: ['prompt:a__*', 'scripted://s*'] }, [all[0], 'b__tale', 'log map']],
    [{ allow: ['a__wipe', 'b'], deny: ['server:a'] }, onlyB],
    [{ allow: ['a__wipe'], deny: ['a__wipe'] }, ['', '', '']],
    [{ read_only: true }, ['a__look b__look', all[1], all[2]]],
  ];
  const profiles = Object.fromEntries(cases.map(([rules], index) => [`p${index}`, rules]));
  const node = await serveTeam(box, { servers: twoServers(box), profiles });
  for (const [index, [rules, expected]] of cases.entries()) {
    const token = await tokenFor(node, `p${index}`);
    assert.deepEqual(await listsOf(node, token), expected, JSON.stringify(rules));
    if (expected[0].includes('a__wipe')) continue;
    const { error } = (await node.mcp('tools/call', { name: 'a__wipe', token })).json;
    assert.equal(error.data.code, 'not-found', JSON.stringify(rules));
  }
});

test('a rule with PREFIX__NAME also holds for a bare or a shortened name', async (t) => {
  const box = new Sandbox(t);
  const long = 'long'.repeat(15);
  const servers = {
    bare: { ...server(box, 'bare', { tools: ['wipe', 'echo'] }).entry, prefix: '' },
    a: server(box, 'a', { tools: [long] }).entry,
  };
  const profiles = { guest: { deny: ['bare__wipe', `a__${long}`] } };
  const node = await serveTeam(box, { servers, profiles });
  assert.equal((await listsOf(node, await tokenFor(node, 'guest')))[0], 'echo');
});

test('of several profiles any deny wins, and the highest role and lowest rate count', async (t) => {
  const box = new Sandbox(t);
  const issuer = await new Issuer().start(box);
  const profiles = {
    reader: { groups: ['read'], read_only: true, role: 'viewer', calls_per_minute: 1000 },
    writer: { groups: ['write'], allow: ['a__wipe'], role: 'operator' },
    wary: { groups: ['wary'], allow: [], deny: ['b', 'a__wipe'], calls_per_minute: 1 },
  };
  const node = await serveTeam(box, { servers: twoServers(box), profiles, args: issuer.args });
  const [reader, both, all] = [['read'], ['read', 'write'], ['read', 'write', 'wary']].map(
    (groups) => issuer.token({ groups }),
  );
  assert.equal((await listsOf(node, reader))[0], 'a__look b__look');
  assert.equal((await listsOf(node, both))[0], 'a__look a__wipe b__look');
  assert.equal((await listsOf(node, all))[0], 'a__look');
  assert.equal((await node.http('GET', '/api/servers/a/log', { token: reader })).status, 403);
  assert.equal((await node.http('GET', '/api/servers/a/log', { token: both })).status, 200);
  assert.equal((await node.http('POST', '/api/tools/a__look', { token: all })).status, 200);
  assert.equal((await node.http('POST', '/api/tools/a__look', { token: all })).status, 429);
});

test('a node that denies something answers exactly as one that lacks it', async (t) => {
  const completing = (ref) => ['completion/complete', { ref, argument: { name: 'id', value: '' } }];
  const uris = ['scripted://safe', 'scripted://safes/1', 'scripted://gold', 'scripted://bars/1'];
  const requests = [
    ...['tools', 'prompts', 'resources', 'resources/templates'].map((kind) => [`${kind}/list`]),
    ...['a__wipe', 'wipe', 'vault__open', 'broken__any'].map((name) => ['tools/call', { name }]),
    ...['a__plot', 'vault__code'].flatMap((name) => [
      ['prompts/get', { name }],
      completing({ type: 'ref/prompt', name }),
    ]),
    ...[...uris, aliasOf('vault', 'scripted://gold'), aliasOf('a', 'scripted://safe')].flatMap(
      (uri) => ['resources/read', 'resources/subscribe'].map((method) => [method, { uri }]),
    ),
    ...['safes', 'bars'].map((name) =>
      completing({ type: 'ref/resource', uri: `scripted://${name}/{id}` }),
    ),
  ];
  const routes = [
    ['GET', '/api/servers'],
    ['GET', '/api/tools'],
    ['POST', '/api/tools/a__wipe'],
    ['POST', '/api/tools/vault__open'],
    ['GET', '/api/servers/vault/log'],
    ['POST', '/api/servers/vault/restart'],
    ['POST', '/api/refresh', { servers: ['vault'] }],
    ['DELETE', '/api/registrations/vault'],
  ];

  async function answersOf(hasSecrets) {
    const box = new Sandbox(t);
    const and = (...names) => (hasSecrets ? names : []);
    // Neither answers a read, as a server does not for what it lacks.
    const plain = (name, script) => server(box, name, { obliging: false, ...script }).entry;
    const servers = {
      a: plain('a', {
        tools: ['echo', ...and('wipe')],
        prompts: ['plan', ...and('plot')],
        resources: ['map', ...and('safe')],
        templates: ['maps', ...and('safes')],
        instructions: 'Read the map.',
      }),
      b: plain('b', { resources: ['log'] }),
    };
    if (hasSecrets) {
      const script = { tools: ['open'], prompts: ['code'], instructions: 'Turn left twice.' };
      // It has `map` too, which must not make the visible one an alias.
      const resources = { resources: ['gold', 'map'], templates: ['bars'] };
      servers.vault = server(box, 'vault', { ...script, ...resources }).entry;
      servers.broken = { command: 'false' };
    }
    const deny = ['vault', 'broken', 'a__wipe', 'a__plot', 'scripted://safe*'];
    const node = await serveTeam(box, { servers, profiles: { guest: { deny, role: 'operator' } } });
    const token = await tokenFor(node, 'guest');
    const answers = {};
    const keep = (what, { status, text }) =>
      (answers[JSON.stringify(what)] = `${status} ${text}`
        .replaceAll(box.root, '')
        .replace(/"catalog_generation":\d+,"snapshot_digest":"[^"]*"/, ''));
    for (const [method, path, body] of routes)
      keep([method, path], await node.http(method, path, { token, body }));
    const body = requestText(0, 'initialize', greeting);
    keep('initialize', await node.http('POST', '/mcp', { token, body }));
    keep('discover', await node.mcp('server/discover', { token }));
    const session = await Session.open(node, token);
    for (const [method, params] of requests) {
      const { status, json } = await session.post({ jsonrpc: '2.0', id: 1, method, params });
      keep(['legacy', method, params], { status, text: JSON.stringify(json) });
      const request = { token, ...modernRequest(method, params) };
      keep(['modern', method, params], await node.http('POST', '/mcp', request));
    }
    return answers;
  }

  const [denying, lacking] = [await answersOf(true), await answersOf(false)];
  assert.match(denying['"initialize"'], /Read the map/);
  // An alias names its server, which is then asked about whatever is not denied.
  for (const what of Object.keys(lacking).filter((key) => !key.includes(aliasOf('a', ''))))
    assert.equal(denying[what], lacking[what], `${what}\n${denying[what]}\n${lacking[what]}`);
});

test('no spelling, alias or link of a denied URI reaches its server', async (t) => {
  const box = new Sandbox(t);
  const a = server(box, 'a', { tools: ['recite'], resources: ['files/map', 'files/safe'] });
  const b = server(box, 'b', { resources: ['files/map'] });
  const profiles = {
    sole: { deny: ['b', 'scripted://files/safe'] },
    both: { deny: ['scripted://files/safe'] },
    narrow: { allow: ['a__recite', 'scripted://files/map*'] },
  };
  const node = await serveTeam(box, { servers: { a: a.entry, b: b.entry }, profiles });
  assert.match(JSON.stringify((await node.mcp('resources/list')).json), /fleetgate:\/\//);
  const spellings = [
    ...['safe', 'SAFE', 's%61fe', '/safe', './safe', 'safe?v=1', 'safe#top'],
    ...['map/../safe', 'map/%2e%2E/safe', 'map\\..\\safe', 'sa\tfe'],
  ].map((path) => `scripted://files/${path}`);
  spellings.push('SCRIPTED://Files/safe', 'scripted://files%2Fsafe');
  for (const profile of Object.keys(profiles)) {
    const session = await sessionFor(node, profile);
    // A link makes its URI lead to the server that gave it.
    const content = spellings.map((uri) => ({ type: 'resource_link', name: 'link', uri }));
    const result = JSON.stringify({ content });
    await session.result('tools/call', { name: 'a__recite', arguments: { result } });
    for (const uri of [...spellings, ...spellings.map((plain) => aliasOf('a', plain))])
      for (const method of ['resources/read', 'resources/subscribe']) {
        const { error } = await session.ask(method, { uri });
        assert.equal(error?.data.code, 'not-found', `${profile}: ${method} ${uri}`);
      }
    await session.result('resources/read', { uri: aliasOf('a', 'scripted://files/map') });
  }
  assert.deepEqual([a.count('resources/read'), b.count('resources/read')], [3, 0]);
  assert.equal(a.count('resources/subscribe'), 0);
});

test('a ".." segment passes no allow rule, even before a query or a fragment', async (t) => {
  const box = new Sandbox(t);
  const a = server(box, 'a', { resources: ['files/open/map'] });
  const profiles = { narrow: { allow: ['scripted://files/open/*'] } };
  const node = await serveTeam(box, { servers: { a: a.entry }, profiles });
  const session = await sessionFor(node, 'narrow');
  await session.result('resources/read', { uri: 'scripted://files/open/unlisted' });
  // A URL parser reads each of these as scripted://files/, which no rule allows.
  for (const tail of ['..', '../', '..?v=1', '..#top', '%2e%2e?v=1']) {
    const { error } = await session.ask('resources/read', { uri: `scripted://files/open/${tail}` });
    assert.equal(error?.data.code, 'not-found', tail);
  }
});

test('a changed profile reaches open sessions at once, which are told to list again', async (t) => {
  const box = new Sandbox(t);
  const servers = twoServers(box);
  const node = await serveTeam(box, { servers, profiles: { guest: {} } });
  const token = await tokenFor(node, 'guest');
  const ways = eras.flatMap((era) => [
    { era, token },
    { era, over: 'stdio', args: ['stdio', '--profile', 'guest'] },
  ]);
  const clients = await Promise.all(ways.map(async (way) => (await connect(box, way)).listen()));
  for (const client of clients) assert.equal(await client.text('b__look'), 'look');

  await expectNotices(clients, ['tools', 'prompts', 'resources'], async () => {
    await box.run(['import', writeTeam(box, { servers, profiles: { guest: { deny: ['b'] } } })]);
    for (const client of clients) await assert.rejects(client.call('b__look'), /Unknown tool/);
  });
  for (const client of clients)
    assert.deepEqual(await client.toolNames(), ['a__echo', 'a__look', 'a__wipe']);
});

test('a subscription falls silent once its resource is denied', async (t) => {
  const box = new Sandbox(t);
  const servers = { a: server(box, 'a', { tools: ['notify'], resources: ['safe', 'map'] }).entry };
  const node = await serveTeam(box, { servers, profiles: { guest: {} } });
  const session = await sessionFor(node, 'guest');
  const { events } = await session.stream();
  const [method, uris] = ['notifications/resources/updated', ['scripted://safe', 'scripted://map']];
  async function updatesHeard() {
    for (const uri of uris)
      await session.result('tools/call', {
        name: 'a__notify',
        arguments: { method, params: { uri } },
      });
    await until('the last update comes', () => events.at(-1)?.params?.uri === uris.at(-1));
    return events.splice(0).flatMap((event) => (event.method === method ? event.params.uri : []));
  }
  for (const uri of uris) await session.result('resources/subscribe', { uri });
  assert.deepEqual(await updatesHeard(), uris);
  await box.run(['import', writeTeam(box, { servers, profiles: { guest: { deny: [uris[0]] } } })]);
  assert.deepEqual(await updatesHeard(), [uris[1]]);
});

test('a rate limit counts the calls of each principal, however they come', async (t) => {
  const box = new Sandbox(t);
  const a = server(box, 'a', { tools: ['look'] });
  // At this rate a call is earned back in 30 s, which no step here takes.
  const profiles = { slow: { calls_per_minute: 2, role: 'viewer' } };
  const node = await serveTeam(box, { servers: { a: a.entry }, profiles });
  const [token, other] = [
    await tokenFor(node, 'slow'),
    await tokenFor(node, 'other', { profile: 'slow' }),
  ];
  const clients = await Promise.all(eras.map((era) => connect(box, { era, token })));
  for (const client of clients) assert.equal(await client.text('a__look'), 'look');
  for (const client of clients) {
    const { code, retryable, delivered } = failureOf(await client.call('a__look'));
    assert.deepEqual([code, retryable, delivered], ['rate-limited', true, false]);
    assert.deepEqual(await client.toolNames(), ['a__look']);
  }
  assert.equal((await node.http('POST', '/api/tools/a__look', { token })).status, 429);
  assert.equal(a.count('call look'), 2);
  assert.equal((await node.http('POST', '/api/tools/a__look', { token: other })).status, 200);

  const held = await connect(box, { over: 'stdio', args: ['stdio', '--profile', 'slow'] });
  for (let call = 0; call < 2; call++) assert.equal(await held.text('a__look'), 'look');
  assert.equal(failureOf(await held.call('a__look')).code, 'rate-limited');
  assert.equal(await (await connect(box)).text('a__look'), 'look');
});

test('each call in a batch counts against the rate limit', async (t) => {
  const box = new Sandbox(t);
  const a = server(box, 'a', { tools: ['look'] });
  const profiles = { slow: { calls_per_minute: 2 } };
  const node = await serveTeam(box, { servers: { a: a.entry }, profiles });
  const token = await tokenFor(node, 'slow');
  const hello = requestText(0, 'initialize', greeting.replace('2025-11-25', '2025-03-26'));
  const batchOf = (...ids) =>
    `[${ids.map((id) => requestText(id, 'tools/call', '"name":"a__look"'))}]`;

  const opened = await node.http('POST', '/mcp', { token, body: hello });
  const headers = { 'mcp-session-id': opened.headers['mcp-session-id'] };
  const post = async (body) => (await node.http('POST', '/mcp', { token, headers, body })).text;
  assert.match(await post(batchOf(1, 2, 3, 4, 5)), /rate-limited/);
  await post(batchOf(6, 7));
  assert.match(await post(batchOf(8)), /rate-limited/);
  assert.equal(a.count('call look'), 2);

  const attached = box.start(['stdio', '--profile', 'slow']);
  for (const [index, line] of [hello, batchOf(1, 2), batchOf(3)].entries()) {
    attached.child.stdin.write(`${line}\n`);
    await until('the line is answered', () => attached.reports.length > index);
  }
  assert.match(JSON.stringify(attached.reports[2]), /rate-limited/);
  assert.equal(a.count('call look'), 4);
});

test('each URI that is subscribed to counts against the rate limit', async (t) => {
  const box = new Sandbox(t);
  const names = ['map', 'log', 'chart'];
  const a = server(box, 'a', { tools: ['look'], resources: names });
  const profiles = { slow: { calls_per_minute: 2 } };
  const node = await serveTeam(box, { servers: { a: a.entry }, profiles });
  const uris = names.map((name) => `scripted://${name}`);
  const session = await sessionFor(node, 'slow');
  const subscribe = (uri) => session.ask('resources/subscribe', { uri });
  for (const uri of uris.slice(0, 2)) assert.deepEqual((await subscribe(uri)).result, {});
  assert.equal((await subscribe(uris[2])).error.data.code, 'rate-limited');

  const token = await tokenFor(node, 'modern', { profile: 'slow' });
  const notifications = { resourceSubscriptions: uris.slice(0, 2) };
  const listen = modernRequest('subscriptions/listen', { notifications });
  await node.follow('/mcp', { method: 'POST', token, ...listen });
  await a.sees('resources/subscribe', 4);
  const { result } = (await node.mcp('tools/call', { name: 'a__look', token })).json;
  assert.equal(failureOf(result).code, 'rate-limited');
  assert.equal(a.count('resources/subscribe'), 4);
});

test('serve, import and profiles warn of each deny rule that matches nothing', async (t) => {
  const box = new Sandbox(t);
  const idle = ['a__wpie', 'server:c', 'scripted://nowhere'];
  const profiles = { guest: { deny: ['a__wipe', 'server:b', 'scripted://safe', ...idle] } };
  const team = { servers: twoServers(box), profiles };
  const { program } = await serveTeam(box, team);
  const warnedIn = (text) => text.match(/(?<=denies ").*(?=", which matches nothing)/g);
  await until('the node warns', () => warnedIn(program.stderr)?.length >= idle.length);
  assert.deepEqual(warnedIn(program.stderr), idle);
  for (const command of [['import', writeTeam(box, team)], ['profiles']])
    assert.deepEqual(warnedIn((await box.run(command)).stderr), idle);
  const listed = (await box.json(['profiles'])).profiles.find(({ name }) => name === 'guest');
  assert.deepEqual(listed.idle_deny_rules, idle);
});

test('a fault in a profile fails the whole file', async (t) => {
  const box = new Sandbox(t);
  const node = await box.listen();
  const servers = { a: server(box, 'a').entry };
  for (const faulty of [
    { denny: ['a'] },
    { deny: 'a' },
    { deny: [{}] },
    { deny: [''] },
    { deny: [1] },
    { allow: null },
    { deny: ['tools:a__echo'] },
    { read_only: 'yes' },
    { role: 'root' },
    { calls_per_minute: -1 },
    ['a'],
  ]) {
    const file = writeTeam(box, { servers, profiles: { sound: {}, faulty } });
    assert.match((await box.run(['import', file], { status: 1 })).stderr, /faulty/);
  }
  assert.deepEqual((await node.fleet()).servers, []);
  assert.deepEqual(namesOf((await box.json(['profiles'])).profiles), ['default']);
});

test('a profile that has "deny" twice fails the file, as one list would be lost', async (t) => {
  const box = new Sandbox(t);
  await box.listen();
  const file = box.write('team.json', '{"profiles": {"guest": {"deny": ["a"], "deny": ["b"]}}}');
  assert.match((await box.run(['import', file], { status: 1 })).stderr, /deny/);
});

test('only its own file changes a profile, and pruning it shuts its callers out', async (t) => {
  const box = new Sandbox(t);
  const node = await serveTeam(box, { profiles: { guest: { allow: [] }, kept: {} } });
  const session = await sessionFor(node, 'guest');
  const stream = await session.stream();
  const other = box.write('other.json', { profiles: { guest: { role: 'admin' } } });
  assert.match((await box.run(['import', other], { status: 1 })).stdout, /guest: refused.*team/);
  assert.equal((await node.http('GET', '/api/servers', { token: session.token })).status, 403);

  await box.run(['import', '--prune', writeTeam(box, { profiles: { kept: {} } })]);
  await until('the stream ends', () => stream.hasEnded);
  assert.equal((await node.mcp('tools/list', { token: session.token })).status, 403);
  await box.run(['token', 'create', 'late', '--profile', 'guest'], { status: 1 });
});

test('a declared default profile holds for plain tokens and anonymous callers', async (t) => {
  const box = new Sandbox(t);
  const team = { servers: twoServers(box), profiles: { default: { allow: ['b'] } } };
  const node = await serveTeam(box, { ...team, args: ['--anonymous'] });
  for (const token of [null, await box.createToken('guest')])
    assert.deepEqual(await listsOf(node, token), ['b__look', 'b__tale', 'log']);
  assert.match((await listsOf(node, node.token))[0], /a__wipe/);
});

test('pruning a default profile is refused while it restricts anything', async (t) => {
  const box = new Sandbox(t);
  const servers = { a: server(box, 'a').entry };
  const team = { servers, profiles: { default: { allow: ['a__echo'] } } };
  const node = await serveTeam(box, { ...team, args: ['--anonymous'] });
  const prune = (status) => box.run(['import', '--prune', writeTeam(box, { servers })], { status });
  assert.match((await prune(1)).stdout, /default: refused.*its callers could use every server/);
  assert.equal((await listsOf(node, null))[0], 'a__echo');
  await box.run(['import', writeTeam(box, { servers, profiles: { default: {} } })]);
  assert.match((await prune(0)).stdout, /default: removed/);
});

test('profiles survive a restart, and an export into another node', async (t) => {
  const [box, elsewhere] = [new Sandbox(t), new Sandbox(t)];
  const guest = {
    allow: ['server:*'],
    deny: ['b'],
    read_only: true,
    calls_per_minute: 600,
    role: 'viewer',
    groups: ['crew'],
    register: ['team-*'],
    private_addresses: true,
    tools: 'all',
    always_load: ['a__*'],
  };
  const first = await serveTeam(box, { servers: twoServers(box), profiles: { guest } });
  const token = await tokenFor(first, 'guest');
  const node = await restart(box);
  assert.equal((await listsOf(node, token))[0], 'a__look');

  const exported = await box.json(['export', '--secrets']);
  assert.deepEqual(exported.profiles, { guest });
  await elsewhere.listen();
  await elsewhere.run(['import', elsewhere.write('exported.json', exported)]);
  assert.deepEqual((await elsewhere.json(['export'])).profiles, { guest });
});

/** A legacy stream, a modern one, and one of the control API. */
async function streamsOf(node, token) {
  const listen = modernRequest('subscriptions/listen', {
    notifications: { toolsListChanged: true },
  });
  return Promise.all([
    Session.open(node, token).then((session) => session.stream()),
    node.follow('/mcp', { method: 'POST', token, ...listen }),
    node.follow('/api/audit?follow=true', { token }),
  ]);
}

test("revoking a token ends its streams and calls, and nobody else's", async (t) => {
  const box = new Sandbox(t);
  const a = server(box, 'a', { tools: ['hold'] });
  const profiles = { admin: { role: 'admin' } };
  const node = await serveTeam(box, { servers: { a: a.entry }, profiles });
  const token = await tokenFor(node, 'admin');
  const [streams, owners] = [await streamsOf(node, token), await streamsOf(node, node.token)];
  const body = { file: box.path('never') };
  const call = node.http('POST', '/api/tools/a__hold', { token, body });
  await a.sees('call hold');
  await box.run(['token', 'revoke', 'admin']);
  await until('its streams end', () => streams.every(({ hasEnded }) => hasEnded));
  assert.notEqual((await call).status, 200);
  assert.equal((await node.mcp('tools/list', { token })).status, 401);
  assert.ok(owners.every(({ hasEnded }) => !hasEnded));
});

test("a token that is revoked between a request's head and its body is refused", async (t) => {
  const box = new Sandbox(t);
  const a = server(box, 'a');
  const profiles = { admin: { role: 'admin' } };
  const node = await serveTeam(box, { servers: { a: a.entry }, profiles });
  const authorization = `Bearer ${await tokenFor(node, 'admin')}`;
  const requests = {
    '/api/tokens': { body: '{"name":"heir","profile":"admin"}' },
    '/mcp': modernRequest('tools/call', { name: 'a__echo', arguments: { text: 'ahoy' } }),
  };
  const endings = [];
  for (const [path, { headers, body }] of Object.entries(requests)) {
    const outgoing = request(node.origin + path, {
      method: 'POST',
      agent: false,
      headers: {
        ...headers,
        authorization,
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
        'content-length': body.length,
        expect: '100-continue',
      },
    });
    await once(outgoing, 'continue', { signal: AbortSignal.timeout(patienceMs) });
    endings.push(async () => (await once(outgoing.end(body), 'response'))[0].resume().statusCode);
  }
  await box.run(['token', 'revoke', 'admin']);
  assert.deepEqual(await Promise.all(endings.map((end) => end())), [401, 401]);
  assert.deepEqual([(await box.json(['token', 'list'])).tokens, a.count('call echo')], [[], 0]);
});

test('at the expiry of a token or a JWT its streams end, and its calls finish', async (t) => {
  const box = new Sandbox(t);
  const issuer = await new Issuer().start(box);
  const a = server(box, 'a', { tools: ['hold'] });
  const node = await serveTeam(box, {
    servers: { a: a.entry },
    profiles: { admin: { role: 'admin', groups: ['*'] } },
    args: issuer.args,
  });
  const tokens = [
    await tokenFor(node, 'admin', { expires_in: '4s' }),
    issuer.token({ exp: nowInSeconds() + 5 }),
  ];
  const body = { file: box.path('release') };
  const calls = tokens.map((token) => node.http('POST', '/api/tools/a__hold', { token, body }));
  const streams = (await Promise.all(tokens.map((token) => streamsOf(node, token)))).flat();
  await until('the streams end', () => streams.every(({ hasEnded }) => hasEnded));
  for (const token of tokens) assert.equal((await node.mcp('tools/list', { token })).status, 401);
  // Any change of tokens makes the node look at all its sessions again.
  await box.createToken('another');
  box.write('release');
  for (const { status, text } of await Promise.all(calls)) assert.equal(status, 200, text);
});
