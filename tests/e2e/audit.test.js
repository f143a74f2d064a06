import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import process from 'node:process';
import { test } from 'node:test';
import { ScriptedHttp } from './servers/scripted-http.js';
import { connect } from './support/clients.js';
import { Issuer } from './support/issuer.js';
import { Recording } from './support/recording.js';
import { Sandbox } from './support/sandbox.js';
import { remote, Scripted } from './support/servers.js';
import {
  auditRecords,
  restart,
  serveTeam,
  Session,
  storedFiles,
  tokenFor,
  writeTeam,
} from './support/team.js';
import { until } from './support/wait.js';

/** Its server is unconfined, so that these tests also run where there are no user namespaces. */
async function serveAudited(t, { args } = {}) {
  const box = new Sandbox(t);
  const a = new Scripted(box, 'a', {
    obliging: true,
    tools: ['echo', 'recite', 'hold', 'crash', 'wipe'],
    prompts: ['plan'],
    resources: ['map'],
  });
  const servers = { a: { ...a.entry, unconfined: true } };
  const profiles = {
    guest: { deny: ['a__wipe', 'scripted://safe'] },
    slow: { calls_per_minute: 1 },
  };
  const node = await serveTeam(box, { servers, profiles, args });
  return { box, node, a, guest: await Session.open(node, await tokenFor(node, 'guest')) };
}

const call = (session, name, args) => session.ask('tools/call', { name, arguments: args });
const summaries = async (node, query) =>
  (await auditRecords(node, query)).map(({ principal, action, target, outcome }) =>
    [principal, action, target, outcome].filter(Boolean).join(' '),
  );

test('each call is recorded with its caller, target, server, outcome and duration', async (t) => {
  const { box, node, a, guest } = await serveAudited(t);
  await call(guest, 'a__echo', { text: 'ahoy' });
  await call(guest, 'a__recite', { result: '{"content":[],"isError":true}' });
  await call(guest, 'a__recite', { result: '' });
  await call(guest, 'a__missing');
  await guest.ask('tools/list');
  await guest.ask('prompts/get', { name: 'a__plan' });
  await guest.ask('resources/read', { uri: 'scripted://map?near=harbour' });
  const held = call(guest, 'a__hold', { file: box.path('never') }).catch(() => {});
  await a.sees('call hold');
  await guest.post({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } });
  await held;
  await call(guest, 'a__crash');

  assert.deepEqual(await summaries(node, { kind: 'call' }), [
    'guest tools/call a__echo ok',
    'guest tools/call a__recite tool-error',
    'guest tools/call a__recite server-error',
    'guest tools/call a__missing not-found',
    'guest prompts/get a__plan ok',
    'guest resources/read scripted://map ok',
    'guest tools/call a__hold cancelled',
    'guest tools/call a__crash child-unavailable',
  ]);
  const [{ server, time, duration_us: duration }] = await auditRecords(node, { kind: 'call' });
  assert.equal(server, 'a');
  assert.ok(duration > 0 && Math.abs(Date.parse(time) - Date.now()) < 600_000);
});

test('a completion is recorded with the prompt that it is for, or as its denial', async (t) => {
  const { node, guest } = await serveAudited(t);
  for (const ref of [
    { type: 'ref/prompt', name: 'a__plan' },
    { type: 'ref/resource', uri: 'scripted://safe' },
  ])
    await guest.ask('completion/complete', { ref, argument: { name: 'day', value: '' } });
  assert.deepEqual(
    [await summaries(node, { kind: 'call' }), await summaries(node, { kind: 'denial' })],
    [
      ['guest completion/complete a__plan ok'],
      ['guest completion/complete scripted://safe not-found'],
    ],
  );
});

test("refusals are recorded as denials, and a stranger's only once", async (t) => {
  const { node, guest } = await serveAudited(t);
  const slow = await Session.open(node, await tokenFor(node, 'slow'));
  for (const token of ['wrong', 'also-wrong']) await node.mcp('tools/list', { token });
  await node.http('GET', '/api/tokens', { token: guest.token });
  await call(guest, 'a__wipe');
  await guest.ask('resources/read', { uri: 'scripted://safe' });
  for (let calls = 0; calls < 2; calls++) await call(slow, 'a__echo', { text: 'ahoy' });
  assert.deepEqual(await summaries(node, { kind: 'denial' }), [
    'request authorization-required',
    'guest GET /api/tokens authorization-denied',
    'guest tools/call a__wipe not-found',
    'guest resources/read scripted://safe not-found',
    'slow tools/call a__echo rate-limited',
  ]);
});

test("a flood of one principal's denials gives 120 records, and one that counts the rest", async (t) => {
  const { box, node, guest } = await serveAudited(t);
  for (let count = 0; count < 150; count++) await call(guest, 'a__wipe');
  await call(
    await Session.open(node, await tokenFor(node, 'other', { profile: 'guest' })),
    'a__wipe',
  );
  const next = await restart(box);
  const query = { kind: 'denial', limit: 1000 };
  assert.deepEqual(await summaries(next, query), [
    ...Array(120).fill('guest tools/call a__wipe not-found'),
    'other tools/call a__wipe not-found',
    'guest more',
  ]);
  const { detail } = (await auditRecords(next, query)).at(-1);
  assert.equal(detail, '30 more in this minute were only counted');
});

test('logins and reads are recorded once, and changes each time', async (t) => {
  const { box, node, guest } = await serveAudited(t);
  const token = await tokenFor(node, 'spare', { profile: 'guest' });
  await box.run(['import', box.write('roles.json', { profiles: { admin: { role: 'admin' } } })]);
  const admin = { token: await tokenFor(node, 'admin') };
  for (const each of [guest.token, token, token]) await node.openSession(each);
  for (const path of ['servers', 'servers', 'servers/a/log', 'export', 'export?secrets=true'])
    await node.http('GET', `/api/${path}`, admin);
  for (const path of ['tokens/spare', 'tokens/spare', 'servers/a'])
    await node.http('DELETE', `/api/${path}`, admin);

  const logins = await auditRecords(node, { kind: 'login' });
  assert.deepEqual(
    logins.map(({ principal }) => principal),
    ['guest', 'spare'],
  );
  assert.deepEqual(await summaries(node, { kind: 'read', principal: 'admin' }), [
    'admin servers ok',
    'admin logs a ok',
    'admin export ok',
    'admin export with secrets ok',
  ]);
  assert.deepEqual(await summaries(node, { kind: 'change', principal: 'admin' }), [
    'admin token revoke spare ok',
    'admin token revoke spare not-found',
    'admin remove a ok',
  ]);
  const [declared] = await auditRecords(node, { kind: 'change', target: '*/roles.json' });
  assert.match(declared.detail, /admin/);
});

test('filters combine, and pages follow one another without a gap', async (t) => {
  const { box, node, guest } = await serveAudited(t);
  for (const name of ['a__echo', 'a__none', 'a__echo', 'a__wipe'])
    await call(guest, name, { text: '' });
  await box.run(['call', 'a__echo', '{"text":"ahoy"}']);
  const targets = async (...args) =>
    (await box.json(['audit', ...args])).records.map(({ target }) => target).join(' ');
  assert.equal(await targets('--kind', 'call', '--principal', 'guest'), 'a__echo a__none a__echo');
  assert.equal(await targets('--outcome', 'not-found'), 'a__none a__wipe');
  assert.equal(await targets('--server', 'a', '--kind', 'call'), 'a__echo a__echo a__echo');
  assert.equal(await targets('--target', 'a__*e', '--since', '1h'), 'a__none a__wipe');
  assert.equal(await targets('--target', 'a__*', '--limit', '2'), 'a__wipe a__echo');
  assert.equal(await targets('--principal', 'gues'), '');

  const all = await auditRecords(node);
  assert.deepEqual(
    all.map(({ id }) => id),
    all.map((_, index) => index + 1),
  );
  const paged = [];
  for (let page = { next: 0 }; page.records?.length !== 0; paged.push(...page.records))
    page = (await node.http('GET', `/api/audit?limit=3&after=${page.next}`)).json;
  assert.deepEqual(paged, all);
  await until(
    'the calls are too old',
    async () => !(await targets('--kind', 'call', '--since', '1s')),
  );
  for (const query of ['kind=calls', 'limit=0', 'limit=10001', 'since=soon', 'after=x', 'user=a'])
    assert.equal((await node.http('GET', `/api/audit?${query}`)).status, 400, query);
});

test('audit -f goes on with new records, and a hostile name stays on one line', async (t) => {
  const { box, guest } = await serveAudited(t);
  await call(guest, 'a__first');
  const followers = ['--jsonl', '--json'].map((flag) =>
    box.start(['audit', '--kind', 'call', '-f', flag]),
  );
  const reach = (count) =>
    until('the records come', () => followers.every(({ reports }) => reports.length >= count));
  await reach(1);
  const hostile = 'x","principal":"owner\n\u001b[2Jforged';
  await call(guest, hostile);
  await reach(2);
  for (const { reports } of followers)
    assert.deepEqual(
      reports.map(({ principal, target }) => [principal, target]),
      [
        ['guest', 'a__first'],
        ['guest', hostile],
      ],
    );
  const lines = async (...args) =>
    (await box.run(['audit', '--kind', 'call', ...args])).stdout.split('\n').slice(0, -1);
  assert.deepEqual(
    (await lines('--jsonl')).map((line) => JSON.parse(line)),
    followers[0].reports,
  );
  assert.deepEqual(await lines('--principal', 'owner'), []);
  assert.deepEqual(
    (await lines()).map((line) => line.includes('\u001b')),
    [false, false],
  );
});

test("a confirmed change's record survives SIGKILL, and a loss record marks the kill", async (t) => {
  const box = new Sandbox(t);
  const names = ['first', 'second', 'third'];
  for (const name of names) {
    const node = await box.listen();
    await tokenFor(node, name, { profile: 'default' });
    process.kill(node.pid, 'SIGKILL');
    await node.program.ended();
  }
  const records = await auditRecords(await box.listen());
  assert.deepEqual(
    records.flatMap(({ kind, target }) => ({ change: target, loss: kind })[kind] ?? []),
    names.flatMap((name) => [name, 'loss']),
  );
});

test('a node that stops in good order loses no record, and marks no loss', async (t) => {
  const { box, guest } = await serveAudited(t);
  await call(guest, 'a__echo', { text: 'ahoy' });
  const node = await restart(box);
  assert.deepEqual(await summaries(node, { kind: 'call' }), ['guest tools/call a__echo ok']);
  assert.equal((await summaries(node, { kind: 'change' })).at(-1), 'owner stop ok');
  assert.deepEqual(
    await box.json(['audit', '--kind', 'loss']).then(({ records, lost }) => [records, lost]),
    [[], 0],
  );
});

test('beyond --audit-mib the oldest records go, and the newest stay', async (t) => {
  const { node, guest } = await serveAudited(t, { args: ['--audit-mib', '1'] });
  const [rounds, width] = [40, 60];
  for (let round = 0; round < rounds; round++) {
    await Promise.all(
      Array.from({ length: width }, (_, at) => call(guest, `${round}-${at}`.padEnd(500, 'x'))),
    );
    // Records go by whole batches, and a reader ends one.
    await auditRecords(node, { limit: 1 });
  }
  const records = await auditRecords(node, { after: 0, limit: 10_000 });
  const bytes = records.reduce((sum, { target }) => sum + target.length, 0);
  assert.ok(bytes > 0.7 * 2 ** 20 && bytes <= 2 ** 20, `${bytes} bytes are kept`);
  assert.equal(records.at(-1).id - records[0].id + 1, records.length);
  assert.ok(records.at(-1).target.startsWith(`${rounds - 1}-`));
  assert.deepEqual(await auditRecords(node, { target: '0-*' }), []);
});

/** A traced run with profiles, JWT callers, a lease and a pin. `planted` has all that is secret. */
async function runTeam(t) {
  const box = new Sandbox(t);
  const planted = {};
  const plant = (what) => (planted[what] = `planted${randomBytes(12).toString('hex')}`);
  const issuer = await new Issuer().start(box);
  const far = await remote(box, new ScriptedHttp().handler);
  const node = await box.listen(issuer.args);
  const recording = await Recording.start(box);

  const script = {
    obliging: true,
    tools: ['echo', 'wipe'],
    prompts: ['plan'],
    templates: ['maps'],
  };
  const a = new Scripted(box, 'a', script);
  const args = [...a.entry.args, plant('argument')];
  const servers = {
    a: { ...a.entry, args, env: { KEY: plant('variable') }, pin: true, unconfined: true },
    far: { url: `${far.url}?key=${plant('query')}`, headers: { 'X-Key': plant('header') } },
  };
  const crew = { groups: ['crew'], deny: ['a__wipe'], register: ['team-*'], allow: ['*'] };
  const profiles = { crew: { ...crew, private_addresses: true, calls_per_minute: 600 } };
  await box.run(['import', writeTeam(box, { servers, profiles })]);
  const jwt = issuer.token({ groups: ['crew'] });
  Object.assign(planted, { token: await tokenFor(node, 'crew'), jwt: jwt.split('.')[2] });
  const body = { url: far.url, headers: { 'X-Key': plant('registered header') } };
  await node.http('PUT', '/api/registrations/team-wiki', { token: jwt, body });
  await node.probed('team-wiki');
  await node.mcp('tools/list', { token: plant('wrong token') });

  const [text, query] = [plant('payload'), plant("URI's query")];
  for (const [era, token] of Object.entries({ legacy: planted.token, modern: jwt })) {
    const client = await connect(box, { era, token });
    for (const name of ['a', 'far', 'team-wiki'])
      assert.equal(await client.text(`${name}__echo`, { text }), text);
    await assert.rejects(client.call('a__wipe', { text }));
    await client.sdk.getPrompt({ name: 'a__plan', arguments: { text } });
    await client.sdk.readResource({ uri: `scripted://maps/1?text=${query}` });
  }
  a.rewrite({ ...script, tools: ['echo', 'fresh'] });
  await box.run(['refresh', 'a']);
  await box.run(['approve', 'a']);
  await box.run(['import', writeTeam(box, { servers, profiles: { crew } })]);
  assert.equal((await node.mcp('tools/list', { token: jwt })).status, 200);
  await box.run(['token', 'revoke', 'crew']);
  await recording.stop();
  return { box, node, recording, planted };
}

test('a trace of profiles, JWT callers, a lease and a pin replays', async (t) => {
  const { recording } = await runTeam(t);
  assert.match(recording.text, /oidc:someone/);
  await recording.assertReplays();
});

test('no secret or payload is in a log, record, trace, answer or stored file', async (t) => {
  const { box, node, recording, planted } = await runTeam(t);
  const places = { trace: recording.text };
  const { actors } = (await node.http('GET', '/api/actors')).json;
  const paths = ['audit?limit=10000', 'servers', 'servers/a/log', 'export', 'tokens', 'profiles'];
  for (const path of [...paths, ...actors.map(({ id }) => `actors/${id}`)])
    places[path] = (await node.http('GET', `/api/${path}`)).text;
  assert.match(places[paths[0]], /team-wiki__echo/);
  Object.assign(places, storedFiles(box), { log: node.program.stderr });
  for (const [what, secret] of Object.entries({ ...planted, "owner's token": node.token }))
    for (const [place, text] of Object.entries(places))
      // A trace shows URIs whole.
      if (what !== "URI's query" || place !== 'trace')
        assert.ok(!text.includes(secret), `the ${what} is in ${place}`);
});
