import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { modernMeta, modernVersion, requestText } from './node.js';
import { until } from './wait.js';

export function writeTeam(box, { servers = {}, profiles = {} }) {
  return box.write('team.json', { mcpServers: servers, profiles });
}

/** Starts a node with these servers and profiles, and returns when all of them are served. */
export async function serveTeam(box, { args = [], options, ...team }) {
  const node = await box.listen(['--import', writeTeam(box, team), ...args], options);
  await until('the node serves', () => node.program.stderr.includes('serving generation'));
  return node;
}

/** Stops the node in good order, and starts another on its data directory. */
export async function restart(box, args) {
  await box.run(['stop']);
  await box.node.program.ended();
  return box.listen(args);
}

/** A new token, which has the profile of its own name unless `order` says otherwise. */
export async function tokenFor(node, name, order) {
  const made = await node.http('POST', '/api/tokens', { body: { name, profile: name, ...order } });
  assert.equal(made.status, 201, made.text);
  return made.json.token;
}

export async function auditRecords(node, query = {}) {
  const answer = await node.http('GET', `/api/audit?${new URLSearchParams(query)}`);
  assert.equal(answer.status, 200, answer.text);
  return answer.json.records;
}

/**
 * The text of each file in the data directory but the owner's token. Take it while the node runs,
 * since its stores compress what they have written once they close.
 */
export function storedFiles({ data }, retries = 5) {
  try {
    return Object.fromEntries(
      readdirSync(data, { recursive: true })
        .filter((name) => name !== 'owner.token' && statSync(join(data, name)).isFile())
        .map((name) => [name, readFileSync(join(data, name), 'latin1')]),
    );
  } catch (error) {
    // A live node may rename a file between the listing and the reading.
    if (error.code !== 'ENOENT' || retries === 0) throw error;
    return storedFiles({ data }, retries - 1);
  }
}

/** The `headers` and `body` of a modern request. */
export function modernRequest(method, params = {}) {
  const name = params.name ?? params.uri ?? params.taskId;
  return {
    body: requestText(1, method, JSON.stringify(params).slice(1, -1), modernMeta),
    headers: {
      'mcp-protocol-version': modernVersion,
      'mcp-method': method,
      ...(name && { 'mcp-name': name }),
    },
  };
}

/** A legacy session without an SDK, so that answers can be compared as they came. */
export class Session {
  static async open(node, token) {
    return Object.assign(new Session(), { node, token, headers: await node.openSession(token) });
  }

  post(body) {
    return this.node.http('POST', '/mcp', { token: this.token, headers: this.headers, body });
  }

  async ask(method, params = {}) {
    return (await this.post({ jsonrpc: '2.0', id: 1, method, params })).json;
  }

  async result(method, params) {
    const { result, error } = await this.ask(method, params);
    assert.ok(result && !result.isError, JSON.stringify(result ?? error));
    return result;
  }

  stream() {
    return this.node.follow('/mcp', { token: this.token, headers: this.headers });
  }
}

/** Why this system gives no process namespaces of its own, or nothing if it does. */
export async function namespaceObstacle(box, kinds = '-Urm') {
  const trial = await box.start(['-c', `unshare ${kinds} true`], { command: 'sh' }).ended();
  return trial.status === 0 ? undefined : `no user namespaces here: ${trial.stderr.trim()}`;
}
