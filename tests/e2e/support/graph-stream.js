import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { until } from './wait.js';

const keyOf = ({ from, to }) => `${from} > ${to}`;

/** A reader of `/graph/stream`, which keeps the graph that its events add up to. */
export class GraphStream {
  /** Each with its `id`, `name` and `data`. */
  events = [];
  nodes = new Map();
  edges = new Map();
  missing = [];
  hasEnded = false;
  #response;
  #fields = {};

  static async open(node, { token, lastId, query = '' }) {
    const headers = lastId === undefined ? {} : { 'last-event-id': lastId };
    const outgoing = node.send('GET', `/graph/stream${query}`, { token, headers });
    const [response] = await once(outgoing, 'response');
    assert.equal(response.statusCode, 200);
    assert.match(response.headers['content-type'], /^text\/event-stream/);
    const stream = new GraphStream(response);
    if (lastId === undefined) await stream.hears('snapshot');
    return stream;
  }

  constructor(response) {
    this.#response = response.on('close', () => (this.hasEnded = true));
    createInterface({ input: response })
      .on('line', (line) => this.#read(line))
      .on('error', () => {});
  }

  #read(line) {
    const [, field, value] = line.match(/^(\w+): ?(.*)/s) ?? [];
    if (field) this.#fields[field] = value;
    if (line) return;
    const { id, event: name, data } = this.#fields;
    this.#fields = {};
    if (!data) return;
    this.events.push({ id, name, data: JSON.parse(data) });
    this.#apply(this.events.at(-1));
  }

  #apply({ name, data }) {
    if (name !== 'delta') for (const kept of [this.nodes, this.edges]) kept.clear();
    for (const id of data.removed_nodes ?? []) this.nodes.delete(id);
    for (const edge of data.removed_edges ?? []) this.edges.delete(keyOf(edge));
    for (const node of data.nodes ?? []) this.nodes.set(node.id, node);
    for (const edge of data.edges ?? []) this.edges.set(keyOf(edge), edge);
    this.missing = data.missing ?? [];
  }

  get names() {
    return this.events.map(({ name }) => name);
  }

  /** Each health that it has been told for a node, in order and without repeats. */
  healthsOf(id) {
    return this.events
      .flatMap(({ data }) => data.nodes ?? [])
      .flatMap((node) => (node.id === id ? [node.health] : []))
      .filter((health, index, all) => health !== all[index - 1]);
  }

  hears(name) {
    return until(`the stream has a ${name}`, () => this.names.includes(name));
  }

  shows(id, health) {
    return until(`the stream shows ${id} ${health}`, () => this.nodes.get(id)?.health === health);
  }

  /** Checks that its events add up to this answer of `/graph`. */
  assertMatches({ nodes, edges }) {
    const timeless = (entries) =>
      new Map([...entries].map(([key, entry]) => [key, { ...entry, last_seen: undefined }]));
    assert.deepEqual(timeless(this.nodes), timeless(nodes.map((node) => [node.id, node])));
    assert.deepEqual(timeless(this.edges), timeless(edges.map((edge) => [keyOf(edge), edge])));
  }

  pause() {
    this.#response.pause();
  }

  resume() {
    this.#response.resume();
  }

  close() {
    this.#response.destroy();
  }
}
