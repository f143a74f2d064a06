import assert from 'node:assert/strict';
import { GraphStream } from './graph-stream.js';
import { until } from './wait.js';

export const idsOf = ({ nodes }) => nodes.map(({ id }) => id);
export const arrowOf = ({ from, to }) => `${from} > ${to}`;
export const arrowsOf = ({ edges }) => edges.map(arrowOf);

/** One member of each node of an answer, by id. */
export const byId = ({ nodes }, member) =>
  Object.fromEntries(nodes.map((node) => [node.id, node[member]]));

export const routeOf = (id, query) => `/graph/nodes/${encodeURIComponent(id)}/${query}`;

/** A whole second that lies after all that has happened, and before all that will. */
export async function moment() {
  const time = (Math.floor(Date.now() / 1000) + 1) * 1000;
  await until('the next second begins', () => Date.now() > time);
  return new Date(time).toISOString().replace('.000', '');
}

/** A node's graph, as the holder of a token sees it over REST. */
export class Graph {
  constructor(node, token = node.token) {
    Object.assign(this, { node, token });
  }

  /** The whole exchange, whatever its status. */
  ask(route, parameters = {}) {
    const query = String(new URLSearchParams(parameters));
    return this.node.http('GET', query ? `${route}?${query}` : route, { token: this.token });
  }

  async get(route, parameters) {
    const answer = await this.ask(route, parameters);
    assert.equal(answer.status, 200, `${route}: ${answer.text}`);
    return answer.json;
  }

  async pages(route, parameters) {
    const pages = [await this.get(route, parameters)];
    for (let cursor; (cursor = pages.at(-1).next_cursor);) {
      assert.ok(pages.length < 100, 'the pages never end');
      pages.push(await this.get(route, { ...parameters, cursor }));
    }
    return pages;
  }

  all(parameters) {
    return this.get('/graph', parameters);
  }

  neighbors(id, parameters) {
    return this.get(routeOf(id, 'neighbors'), parameters);
  }

  blastRadius(id, parameters) {
    return this.get(routeOf(id, 'blast-radius'), parameters);
  }

  path(from, to, parameters) {
    return this.get('/graph/path', { from, to, ...parameters });
  }

  diff(parameters) {
    return this.get('/graph/diff', parameters);
  }

  /** The ids at the far ends of a node's own edges, sorted. */
  async below(id) {
    const { edges } = await this.all();
    return edges.flatMap(({ from, to }) => (from === id ? [to] : [])).sort();
  }

  /** Waits until `look` finds something in the whole graph, and gives that. */
  async until(what, look) {
    let last;
    try {
      return await until(what, async () => look((last = await this.all())));
    } catch (error) {
      const seen = last && { ...byId(last, 'health'), edges: arrowsOf(last) };
      throw new Error(`${error.message}, in ${JSON.stringify(seen)}`, { cause: error });
    }
  }

  /** Waits until each of these nodes, by id, has its health. */
  shows(healths) {
    return this.until(`the graph shows ${JSON.stringify(healths)}`, (answer) => {
      const seen = byId(answer, 'health');
      return Object.entries(healths).every(([id, health]) => seen[id] === health) && answer;
    });
  }

  /** Waits until there is this node, and gives it. */
  has(id) {
    return this.until(`there is ${id}`, ({ nodes }) => nodes.find((node) => node.id === id));
  }

  lacks(id) {
    return this.until(`${id} is gone`, (answer) => !idsOf(answer).includes(id));
  }

  /** Waits until there is this edge, and gives it. */
  edge(from, to) {
    return this.until(`${from} leads to ${to}`, ({ edges }) =>
      edges.find((edge) => edge.from === from && edge.to === to),
    );
  }

  async push(name, region) {
    const options = { token: this.token, body: region };
    const { status, text } = await this.node.http('PUT', `/graph/regions/${name}`, options);
    assert.ok(status < 300, text);
  }

  async withdraw(name) {
    const options = { token: this.token };
    const { status, text } = await this.node.http('DELETE', `/graph/regions/${name}`, options);
    assert.ok(status < 300, text);
  }

  /** Options: `query`, and `lastId` to resume. */
  follow(options) {
    return GraphStream.open(this.node, { token: this.token, ...options });
  }
}

/** Starts a node with this fleet file, and gives its graph once all that is declared is in it. */
export async function serveGraph(box, fleet = {}, options = {}) {
  const file = box.write('fleet.json', { mcpServers: {}, ...fleet });
  const graph = new Graph(await box.listen(['--import', file], options));
  const { mcpServers = {}, services = {}, devices = {} } = fleet;
  const names = (type, entries) => Object.keys(entries).map((name) => `${type}:${name}`);
  const declared = [...names('service', services), ...names('device', devices)];
  const running = names('instance', mcpServers);
  await graph.until('the fleet is served', (answer) => {
    const health = byId(answer, 'health');
    return (
      answer.nodes.some((node) => node.type === 'gateway' && node.health === 'healthy') &&
      declared.every((id) => id in health) &&
      running.every((id) => health[id] === 'healthy')
    );
  });
  return graph;
}
