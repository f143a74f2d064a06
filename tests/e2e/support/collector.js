import assert from 'node:assert/strict';
import { json as readJson } from 'node:stream/consumers';
import { remote } from './servers.js';
import { until } from './wait.js';

/** Checks that an object has no members but those of its message in OTLP's JSON. */
function assertWithin(object, members) {
  for (const name of Object.keys(object)) assert.ok(members.split(' ').includes(name), name);
}

const valueForms = {
  stringValue: (value) => typeof value === 'string',
  boolValue: (value) => typeof value === 'boolean',
  doubleValue: (value) => typeof value === 'number',
  intValue: (value) => typeof value === 'string' && /^-?\d+$/.test(value),
};

function readAttributes(attributes = []) {
  const pairs = attributes.map(({ key, value }) => {
    const [[form, content], ...others] = Object.entries(value);
    assert.ok(valueForms[form](content) && others.length === 0, JSON.stringify(value));
    return [key, content];
  });
  assert.equal(new Map(pairs).size, pairs.length, 'a key comes twice');
  return Object.fromEntries(pairs);
}

function readSpan(span, resource) {
  assertWithin(
    span,
    'traceId spanId traceState parentSpanId flags name kind startTimeUnixNano endTimeUnixNano ' +
      'attributes events links status',
  );
  assert.match(span.traceId, /^(?!0+$)[0-9a-f]{32}$/);
  assert.match(span.spanId, /^(?!0+$)[0-9a-f]{16}$/);
  assert.match(span.parentSpanId ?? '', /^((?!0+$)[0-9a-f]{16})?$/);
  assert.match(span.startTimeUnixNano, /^\d{19}$/);
  assert.match(span.endTimeUnixNano, /^\d{19}$/);
  assert.ok(span.startTimeUnixNano <= span.endTimeUnixNano);
  assert.ok([1, 2, 3, 4, 5].includes(span.kind), `kind ${span.kind}`);
  assertWithin(span.status ?? {}, 'code message');
  assert.ok([undefined, 0, 1, 2].includes(span.status?.code));
  return { ...span, attributes: readAttributes(span.attributes), resource };
}

function readExport(body) {
  assertWithin(body, 'resourceSpans');
  return body.resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans.flatMap(({ spans }) =>
      spans.map((span) => readSpan(span, readAttributes(resource.attributes))),
    ),
  );
}

/** An OTLP/HTTP collector on loopback. */
export class Collector {
  /** `open` takes spans, `busy` answers 503, `gone` hangs up, and `mute` never answers. */
  mood = 'open';
  bodies = [];

  async start(box) {
    const { port, requests } = await remote(box, async (request, response) => {
      const body = await readJson(request);
      if (this.mood === 'busy') response.writeHead(503).end();
      if (this.mood === 'gone') request.socket.destroy();
      if (this.mood !== 'open') return;
      this.bodies.push(body);
      response.writeHead(200, { 'content-type': 'application/json' }).end('{}');
    });
    return Object.assign(this, { requests, url: `http://127.0.0.1:${port}` });
  }

  get args() {
    return ['--otlp-endpoint', this.url];
  }

  /** All that it took, checked against the specification, with attributes as objects. */
  get spans() {
    return this.bodies.flatMap(readExport);
  }

  async received(count) {
    await until(`${count} spans arrive`, () => this.spans.length >= count);
    return this.spans;
  }
}
