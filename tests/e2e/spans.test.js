import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { mirrorHandler } from './servers/modern-mirror.js';
import { ScriptedHttp } from './servers/scripted-http.js';
import { Collector } from './support/collector.js';
import { Recording } from './support/recording.js';
import { repository, Sandbox } from './support/sandbox.js';
import { remote, scripted } from './support/servers.js';
import { modernRequest, Session, tokenFor } from './support/team.js';
import { until } from './support/wait.js';

const hex = (bytes) => randomBytes(bytes).toString('hex');
const newParent = (flags = '01') => `00-${hex(16)}-${hex(8)}-${flags}`;
const [tracestate, baggage] = ['ship=argo,port=7', 'crew=fifty'];

function partsOf(traceparent) {
  assert.match(traceparent, /^00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$/);
  const [, traceId, spanId, flags] = traceparent.split('-');
  return { traceId, spanId, isSampled: Boolean(parseInt(flags, 16) & 1) };
}

const malformed = [
  'nonsense',
  `00-${'0'.repeat(32)}-${hex(8)}-01`,
  `00-${hex(16)}-${'0'.repeat(16)}-01`,
  `00-${'AB'.repeat(16)}-${hex(8)}-01`,
  `00-${hex(15)}-${hex(8)}-01`,
  `ff-${hex(16)}-${hex(8)}-01`,
  `00-${hex(16)}-${hex(8)}-0"`,
  `${newParent()}-more`,
];

/** Each sends a request of its era, with `meta` in its `_meta`, and gives the answer. */
const clients = {
  async legacy(node, params, { meta, headers }) {
    const session = await Session.open(node);
    Object.assign(session.headers, headers);
    return session.ask('tools/call', { ...params, _meta: meta });
  },
  async modern(node, params, { meta, headers }) {
    const request = modernRequest('tools/call', params);
    const body = JSON.parse(request.body);
    Object.assign(body.params._meta, meta);
    Object.assign(request.headers, headers);
    return (await node.http('POST', '/mcp', { ...request, body })).json;
  },
};

/** The trace context with which a call reaches its server. */
async function contextAt(node, { server = 'a', era = 'modern', ...sent } = {}) {
  const answer = await clients[era](node, { name: `${server}__mirror`, arguments: {} }, sent);
  assert.ok(answer.result && !answer.result.isError, JSON.stringify(answer));
  const meta = Object.entries(JSON.parse(answer.result.content[0].text).params._meta ?? {});
  return Object.fromEntries(meta.filter(([name]) => !name.includes('/')));
}

async function mirrors(box) {
  const script = { tools: ['mirror'] };
  const modern = join(repository, 'tests/e2e/servers/modern-mirror.js');
  return {
    'legacy-stdio': scripted(box, 'mirror', script),
    'legacy-http': { url: (await remote(box, new ScriptedHttp(script).handler)).url },
    'modern-stdio': { command: 'node', args: [modern, 'stdio'] },
    'modern-http': { url: (await remote(box, toNodeHandler(mirrorHandler()))).url },
  };
}

/** A node with the server `a`, which sends its spans to `collector`. */
async function serveCollected(t, argsOf = () => []) {
  const box = new Sandbox(t);
  const collector = await new Collector().start(box);
  const script = { tools: ['mirror', 'echo', 'recite'], prompts: ['plan'], resources: ['map'] };
  const { url } = await remote(box, new ScriptedHttp({ ...script, obliging: true }).handler);
  const node = await box.serve({ a: { url } }, { args: [...collector.args, ...argsOf(box)] });
  /** Stops the node, and gives all spans that it ever sent. */
  const finish = async () => {
    await box.run(['stop']);
    await node.program.ended();
    return collector.spans;
  };
  return { box, node, collector, finish };
}

describe('trace context and spans', { concurrency: 3 }, () => {
  test('trace context passes from each kind of client to each kind of server', async (t) => {
    const box = new Sandbox(t);
    const servers = await mirrors(box);
    const node = await box.serve(servers);
    for (const server of Object.keys(servers))
      for (const era of Object.keys(clients)) {
        const passes = async (sent, wanted) =>
          assert.deepEqual(
            await contextAt(node, { server, era, ...sent }),
            wanted,
            `${era} to ${server}`,
          );
        const meta = { traceparent: newParent(), tracestate, baggage };
        const headers = { traceparent: newParent('00'), tracestate: 'from=headers' };
        await passes({}, {});
        await passes({ meta }, meta);
        await passes({ headers }, headers);
        await passes({ meta, headers }, meta);
        await passes({ meta: { baggage }, headers }, { ...headers, baggage });
        const { traceparent } = meta;
        await passes({ meta: { traceparent }, headers }, { traceparent });
      }

    for (const traceparent of malformed) {
      const headers = { traceparent, tracestate };
      assert.deepEqual(await contextAt(node, { server: 'legacy-http', headers }), {}, traceparent);
    }
    const headers = { traceparent: newParent(), tracestate: 'odd="\\' };
    const { json } = await node.http('POST', '/api/tools/legacy-http__mirror', {
      headers,
      body: {},
    });
    assert.equal(JSON.parse(json.content[0].text).params._meta.traceparent, headers.traceparent);
  });

  test("a span is the child of its caller's, and the parent of its server's", async (t) => {
    const { node, collector } = await serveCollected(t, (box) => [
      '--otlp-headers-file',
      box.write('headers', 'X-Api-Key: open: sesame\r\n\nX-Team: deck\n'),
    ]);
    const began = BigInt(Date.now() - 60_000) * 1_000_000n;
    const calls = [];
    for (const era of Object.keys(clients))
      for (const place of ['meta', 'headers']) {
        const sent = { traceparent: newParent(), tracestate };
        calls.push({ sent, got: await contextAt(node, { era, [place]: sent }) });
      }
    const spans = await collector.received(calls.length);
    assert.equal(spans.length, calls.length);
    for (const { sent, got } of calls) {
      const parent = partsOf(sent.traceparent);
      const span = spans.find(({ traceId }) => traceId === parent.traceId);
      assert.equal(span.parentSpanId, parent.spanId);
      assert.notEqual(span.spanId, parent.spanId);
      assert.deepEqual(got, { traceparent: `00-${span.traceId}-${span.spanId}-01`, tracestate });
      assert.equal(span.resource['service.name'], 'fleetgate');
      assert.ok(BigInt(span.startTimeUnixNano) > began, span.startTimeUnixNano);
    }
    for (const { method, url, headers } of collector.requests)
      assert.deepEqual(
        [method, url, headers['content-type'], headers['x-api-key'], headers['x-team']],
        ['POST', '/v1/traces', 'application/json', 'open: sesame', 'deck'],
      );
    assert.doesNotMatch(node.program.stderr, /sesame/);
  });

  test('a request with no parent, or a malformed one, begins a trace', async (t) => {
    const { node, finish } = await serveCollected(t);
    const sendings = [
      {},
      ...malformed.map((traceparent) => ({ headers: { traceparent } })),
      ...[...malformed, 7, null].map((traceparent) => ({ meta: { traceparent } })),
    ];
    const got = [];
    for (const sent of sendings) got.push((await contextAt(node, sent)).traceparent);
    const spans = await finish();
    assert.deepEqual(
      spans.map(({ traceId, spanId }) => `00-${traceId}-${spanId}-01`).sort(),
      got.sort(),
    );
    assert.equal(new Set(spans.map(({ traceId }) => traceId)).size, sendings.length);
    for (const { parentSpanId } of spans) assert.ok(!parentSpanId, parentSpanId);
  });

  test("a parent's flag decides, and the ratio only where there is none", async (t) => {
    const { node, finish } = await serveCollected(t, () => ['--otlp-sample', '0']);
    const [sampled, unsampled] = [newParent('03'), newParent('02')];
    await contextAt(node, { meta: { traceparent: sampled } });
    const passed = partsOf(
      (await contextAt(node, { meta: { traceparent: unsampled } })).traceparent,
    );
    assert.deepEqual([passed.traceId, passed.isSampled], [partsOf(unsampled).traceId, false]);
    const { traceparent } = await contextAt(node);
    assert.ok(!traceparent || !partsOf(traceparent).isSampled, traceparent);
    assert.deepEqual(
      (await finish()).map(({ traceId }) => traceId),
      [partsOf(sampled).traceId],
    );
  });

  test('a ratio samples some, and never those whose parent is not sampled', async (t) => {
    const { node, finish } = await serveCollected(t, () => ['--otlp-sample', '0.5']);
    // All or none of 40 come by chance once in 500 billion runs.
    const rounds = 40;
    for (let round = 0; round < rounds; round++) {
      await contextAt(node);
      await contextAt(node, { headers: { traceparent: newParent('00') } });
    }
    const spans = await finish();
    assert.ok(spans.length > 0 && spans.length < rounds, `${spans.length} spans`);
    for (const { parentSpanId } of spans) assert.ok(!parentSpanId, parentSpanId);
  });

  test('a span has the method, target, server and outcome, and nothing private', async (t) => {
    const { node, collector, finish } = await serveCollected(t);
    const session = await Session.open(
      node,
      await tokenFor(node, 'private-person', { profile: 'default' }),
    );
    const failure = '{"content":[{"type":"text","text":"private failure"}],"isError":true}';
    await session.result('tools/list');
    await session.result('tools/call', {
      name: 'a__echo',
      arguments: { text: 'private words' },
      _meta: { baggage: 'user=private' },
    });
    await session.ask('tools/call', { name: 'a__recite', arguments: { result: failure } });
    await session.result('prompts/get', { name: 'a__plan', arguments: { goal: 'private goal' } });
    await session.result('resources/read', { uri: 'scripted://map' });

    const spans = await finish();
    assert.doesNotMatch(JSON.stringify(collector.bodies), /private|all about/);
    const wanted = [
      ['tools/call', 'a__echo', 'ok'],
      ['tools/call', 'a__recite', 'tool-error'],
      ['prompts/get', 'a__plan', 'ok'],
      ['resources/read', 'ok'],
    ];
    assert.equal(spans.length, wanted.length);
    spans.sort((one, other) => one.startTimeUnixNano.localeCompare(other.startTimeUnixNano));
    for (const [index, { name, attributes, status }] of spans.entries()) {
      const facts = wanted[index];
      assert.ok(name.startsWith(facts[0]), name);
      for (const fact of ['a', ...facts])
        assert.ok(
          Object.values(attributes).includes(fact),
          `${fact}: ${JSON.stringify(attributes)}`,
        );
      assert.equal(status?.code === 2, facts.at(-1) !== 'ok');
    }
  });

  test('spans wait for a collector that is away, and then arrive once', async (t) => {
    await Promise.all(
      ['busy', 'gone'].map(async (mood) => {
        const { node, collector, finish } = await serveCollected(t);
        collector.mood = mood;
        await contextAt(node);
        await until('the node tries the collector', () => collector.requests.length);
        await contextAt(node);
        collector.mood = 'open';
        await collector.received(2);
        assert.match(
          (await node.http('GET', '/metrics')).text,
          /^fleetgate_dropped_spans_total 0$/m,
        );
        assert.equal((await finish()).length, 2, mood);
      }),
    );
  });

  test('calls go on while the collector does not answer', async (t) => {
    const { node, collector } = await serveCollected(t);
    collector.mood = 'mute';
    await contextAt(node);
    await until('the node tries the collector', () => collector.requests.length);
    for (let call = 0; call < 20; call++) await contextAt(node);
  });

  test('a trace that is recorded with spans on replays without a difference', async (t) => {
    const { box, node } = await serveCollected(t, () => ['--otlp-sample', '0.5']);
    for (const payloads of [false, true]) {
      const recording = await Recording.start(box, { payloads, name: `${payloads}.jsonl` });
      for (const era of Object.keys(clients))
        for (const sent of [
          ...Array(4).fill({}),
          { meta: { traceparent: newParent(), tracestate, baggage } },
          { headers: { traceparent: newParent(), tracestate } },
          { meta: { traceparent: newParent('00') } },
          { meta: { traceparent: malformed[0] } },
        ])
          await contextAt(node, { era, ...sent });
      await recording.stop();
      await recording.assertReplays();
    }
  });

  test('serve refuses telemetry options that cannot work', async (t) => {
    const box = new Sandbox(t);
    const { args } = await new Collector().start(box);
    for (const [options, cause] of [
      [['--otlp-endpoint', 'no address'], /otlp-endpoint/],
      [[...args, '--otlp-sample', '1.5'], /otlp-sample/],
      [[...args, '--otlp-headers-file', box.path('absent')], /otlp-headers-file/],
      [[...args, '--otlp-headers-file', box.write('bare', 'sesame\n')], /otlp-headers-file/],
      [['--log-format', 'xml'], /log-format/],
    ]) {
      const serving = box.start(['serve', '--listen', '127.0.0.1:0', ...options]);
      await until('it ends or listens', () => serving.hasEnded || /listening/.test(serving.stderr));
      assert.ok(serving.status > 0, `${options}: ${serving.stderr}`);
      assert.match(serving.stderr, cause);
      assert.doesNotMatch(serving.stderr, /sesame/);
    }
  });
});
