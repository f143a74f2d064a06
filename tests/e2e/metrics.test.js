import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ScriptedHttp } from './servers/scripted-http.js';
import { Sandbox } from './support/sandbox.js';
import { quick, remote, scripted } from './support/servers.js';
import { serveTeam, Session, tokenFor } from './support/team.js';
import { until } from './support/wait.js';

const unescape = (text) => text.replace(/\\(.)/g, (_, next) => (next === 'n' ? '\n' : next));

/** One answer of `/metrics`. Names are without `fleetgate_`. */
class Scrape {
  static async of(node, token) {
    const { status, headers, text } = await node.http('GET', '/metrics', { token });
    assert.equal(status, 200, text);
    assert.match(headers['content-type'], /^text\/plain; ?version=0\.0\.4/);
    const lines = text.split('\n').filter((line) => line && !line.startsWith('#'));
    const samples = lines.map((line) => {
      const [, series, name, value] = line.match(/^(fleetgate_(\w+)(?:\{.*\})?) (\S+)$/);
      const pairs = [...series.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)];
      const labels = Object.fromEntries(pairs.map(([, key, text]) => [key, unescape(text)]));
      return { series, name, labels, value: Number(value) };
    });
    const scrape = Object.assign(new Scrape(), { text, samples });
    assert.equal(new Set(scrape.series).size, samples.length, `a series comes twice:\n${text}`);
    return scrape;
  }

  get series() {
    return this.samples.map(({ series }) => series);
  }

  select(name, labels = {}) {
    const fits = (sample) =>
      Object.entries(labels).every(([key, value]) => sample.labels[key] === value);
    return this.samples.filter((sample) => sample.name === name && fits(sample));
  }

  value(name, labels) {
    const found = this.select(name, labels);
    assert.equal(found.length, 1, `${name} ${JSON.stringify(labels)} in\n${this.text}`);
    return found[0].value;
  }

  /** The values other than 0, by one label. */
  by(label, name, labels) {
    const found = this.select(name, labels).filter(({ value }) => value !== 0);
    return Object.fromEntries(found.map(({ labels, value }) => [labels[label], value]));
  }

  async assertValid(box) {
    const printed = await box.run(['check', 'metrics'], { command: 'promtool', input: this.text });
    assert.deepEqual(printed, { stdout: '', stderr: '' });
  }
}

/** Calls are counted after they are answered, so this waits for the count. */
function scrapeAfter(node, calls) {
  return until(`${calls} calls are counted`, async () => {
    const scrape = await Scrape.of(node);
    return (
      scrape.select('calls_total').reduce((sum, { value }) => sum + value, 0) >= calls && scrape
    );
  });
}

const call = (node, name, body = { text: 'ahoy' }, token) =>
  node.http('POST', `/api/tools/${name}`, { body, token });
const toolError = { result: '{"content":[],"isError":true}' };

async function remoteEntry(box) {
  const server = new ScriptedHttp({ tools: ['echo', 'recite', 'sleep'] });
  return { url: (await remote(box, server.handler)).url };
}

test('promtool accepts the metrics, which count each call by its server and outcome', async (t) => {
  const box = new Sandbox(t);
  const node = await box.listen();
  await (await Scrape.of(node)).assertValid(box);
  const servers = { a: await remoteEntry(box), b: await remoteEntry(box) };
  await box.run(['import', box.writeFleet({ ...servers, idle: await remoteEntry(box) })]);
  const session = await Session.open(node);
  await session.result('tools/list');
  await session.result('tools/call', { name: 'a__echo', arguments: { text: 'ahoy' } });
  await node.mcp('tools/call', { name: 'a__echo', members: '"arguments":{"text":"ahoy"}' });
  await call(node, 'a__recite', toolError);
  await call(node, 'b__sleep', { ms: 60 });

  const scrape = await scrapeAfter(node, 4);
  await scrape.assertValid(box);
  const outcomes = (server) => scrape.by('outcome', 'calls_total', { server });
  assert.deepEqual(['a', 'b', 'idle'].map(outcomes), [{ ok: 2, 'tool-error': 1 }, { ok: 1 }, {}]);
  assert.deepEqual(scrape.by('server', 'call_duration_seconds_count'), { a: 3, b: 1 });
  const seconds = scrape.value('call_duration_seconds_sum', { server: 'b' });
  assert.ok(seconds >= 0.05 && seconds < 60, `${seconds} s`);
  const buckets = scrape.select('call_duration_seconds_bucket', { server: 'b' });
  assert.equal(buckets.at(-1).labels.le, '+Inf');
  for (const { labels, value } of buckets)
    assert.equal(value, Number(labels.le) < seconds ? 0 : 1, `le ${labels.le} for ${seconds} s`);

  const fleet = await node.fleet();
  for (const { id: server, state, children } of fleet.servers) {
    assert.deepEqual(scrape.by('state', 'server_state', { server }), { [state]: 1 });
    assert.equal(scrape.select('server_state', { server }).length, 5);
    assert.equal(scrape.value('server_children', { server }), children);
  }
  assert.equal(scrape.value('catalog_generation'), fleet.catalog_generation);
  assert.deepEqual(scrape.by('digest', 'catalog_info'), { [fleet.snapshot_digest]: 1 });
  const { version } = (await node.http('GET', '/api/me')).json;
  assert.deepEqual(scrape.by('version', 'build_info'), { [version]: 1 });
  assert.ok(scrape.value('sessions') >= 1);
  assert.equal(scrape.value('dropped_spans_total'), 0);
  for (const kind of ['supervisor', 'child', 'session']) {
    assert.ok(scrape.value('mailbox_messages', { kind }) >= 0);
    assert.equal(scrape.value('unresponsive_actors', { kind }), 0);
  }
  assert.notDeepEqual(scrape.select('loop_lag_seconds'), []);

  await box.run(['remove', 'b']);
  assert.doesNotMatch((await Scrape.of(node)).text, /server="b"/);
});

test('a crash shows as a restart, and failures in a row as an open breaker', async (t) => {
  const box = new Sandbox(t);
  const far = new ScriptedHttp();
  let isBroken = false;
  const { url } = await remote(box, (request, response) =>
    isBroken ? response.writeHead(500).end() : far.handler(request, response),
  );
  const local = scripted(box, 'local', { tools: ['echo', 'crash'] });
  const node = await box.serve({ far: { url }, local });
  await call(node, 'local__crash');
  await until('local is back', async () => (await call(node, 'local__echo')).status === 200);
  await call(node, 'far__echo');
  isBroken = true;
  for (let failures = 0; failures < 5; failures++) await call(node, 'far__echo');
  assert.equal((await call(node, 'far__echo')).json.code, 'circuit-open');

  const scrape = await until('the breaker shows', async () => {
    const scrape = await Scrape.of(node);
    return (
      scrape.by('server', 'server_open_breakers').far &&
      scrape.by('outcome', 'calls_total')['circuit-open'] &&
      scrape
    );
  });
  assert.deepEqual(scrape.by('server', 'server_open_breakers'), { far: 1 });
  assert.deepEqual(scrape.by('server', 'server_restarts_total'), { local: 1 });
  assert.deepEqual(scrape.by('state', 'server_state', { server: 'far' }), { failed: 1 });
  assert.deepEqual(scrape.by('outcome', 'calls_total', { server: 'far' }), {
    ok: 1,
    'child-unavailable': 5,
    'circuit-open': 1,
  });

  await box.run(['restart', 'local']);
  assert.ok((await Scrape.of(node)).value('server_restarts_total', { server: 'local' }) >= 1);
});

test('a viewer sees nothing of a hidden server, nor calls that reached none', async (t) => {
  const box = new Sandbox(t);
  const node = await serveTeam(box, {
    servers: { open: await remoteEntry(box), hidden: await remoteEntry(box) },
    profiles: { guest: { role: 'viewer', allow: ['server:open'] } },
  });
  const token = await tokenFor(node, 'guest');
  for (const name of ['open__echo', 'hidden__echo', 'no__such']) await call(node, name);
  const all = await scrapeAfter(node, 3);
  assert.deepEqual(all.by('outcome', 'calls_total', { server: '' }), { 'not-found': 1 });

  const scrape = await Scrape.of(node, token);
  await scrape.assertValid(box);
  assert.doesNotMatch(scrape.text, /hidden/);
  assert.deepEqual(scrape.by('server', 'calls_total'), { open: 1 });
  const stats = async (query) => {
    const { status, text } = await node.http('GET', `/api/stats${query}`, { token });
    return { status, servers: Object.keys(JSON.parse(text).servers ?? {}) };
  };
  assert.deepEqual(await stats(''), { status: 200, servers: ['open'] });
  assert.deepEqual(await stats('?server=hidden'), await stats('?server=absent'));
});

test("a server's name stays within its label, and a caller can add no series", async (t) => {
  const box = new Sandbox(t);
  const names = ['a"} 1', 'back\\slash\\', 'n\\n,outcome="ok"', 'naïve ⚓ # {x}'];
  const entry = await remoteEntry(box);
  const node = await box.serve(
    Object.fromEntries(names.map((name, index) => [name, { ...entry, prefix: `p${index}` }])),
  );
  for (const index of names.keys()) await call(node, `p${index}__echo`);
  const session = await Session.open(node);
  const invent = async (word) => {
    await session.ask('tools/call', { name: word });
    await session.ask('tools/call', { name: `p0__${word}` });
    await session.ask('prompts/get', { name: `p0__${word}` });
    await session.ask('resources/read', { uri: `${word}://${word}` });
  };
  await invent('invented');
  const before = await scrapeAfter(node, names.length + 4);
  await before.assertValid(box);
  const counted = before.by('server', 'calls_total', { outcome: 'ok' });
  assert.deepEqual(counted, Object.fromEntries(names.map((name) => [name, 1])));

  for (let round = 0; round < 10; round++) await invent(`invented${round}`);
  const after = await scrapeAfter(node, names.length + 44);
  assert.deepEqual(after.series, before.series);
  assert.doesNotMatch(after.text, /invented|echo|owner/);
});

test('the stats have the calls, errors and latencies of each step', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve({ a: await remoteEntry(box), b: await remoteEntry(box) });
  for (let round = 0; round < 3; round++) await call(node, 'a__echo');
  await call(node, 'a__recite', toolError);
  await call(node, 'b__sleep', { ms: 60 });
  await scrapeAfter(node, 5);

  const stats = async (query = '') => (await node.http('GET', `/api/stats${query}`)).json;
  const { step_s: step, now, servers } = await stats();
  assert.equal(step, 10);
  assert.ok(Math.abs(now - Date.now() / 1000) < 600, `now is ${now}`);
  const total = (id, member) => servers[id].reduce((sum, one) => sum + one[member], 0);
  assert.deepEqual([total('a', 'calls'), total('a', 'errors')], [4, 1]);
  assert.deepEqual([total('b', 'calls'), total('b', 'errors')], [1, 0]);
  for (const one of Object.values(servers).flat())
    assert.ok(one.time <= now && one.p50_ms > 0 && one.p50_ms <= one.p95_ms, JSON.stringify(one));
  assert.ok(servers.b[0].p50_ms >= 25, JSON.stringify(servers.b));

  assert.deepEqual((await stats('?server=b')).servers, { b: servers.b });
  assert.deepEqual((await stats(`?since=${servers.a[0].time - 1}`)).servers, servers);
  assert.deepEqual(Object.values((await stats(`?since=${now + step}`)).servers).flat(), []);
  assert.equal((await node.http('GET', '/api/stats?since=yesterday')).status, 400);
});

test('with --log-format json each line of the log is an object', async (t) => {
  const box = new Sandbox(t);
  const name = 'odd "name" \\ ⚓';
  const node = await box.serve(
    { a: quick(box.path('journal')), [name]: { command: box.path('absent') } },
    { args: ['--log-format', 'json'] },
  );
  await until('the start is logged', () => node.program.stderr.includes('serving generation'));
  await box.run(['stop']);
  const { stderr } = await node.program.ended();
  const lines = stderr.trimEnd().split('\n');
  const records = lines.map((line) => JSON.parse(line));
  for (const { time, level, message } of records) {
    assert.match(time, /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/);
    assert.match(level, /^(debug|info|warning|error)$/);
    assert.match(message, /\S$/);
  }
  assert.ok(
    records.some(({ message }) => message.includes(name)),
    stderr,
  );
});
