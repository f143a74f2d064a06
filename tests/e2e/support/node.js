import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text as readText } from 'node:stream/consumers';
import { descendantsOf, killTree, nameOf } from './processes.js';
import { patienceMs, until } from './wait.js';

export const modernVersion = '2026-07-28';
export const legacyVersion = '2025-11-25';

/** The `_meta` member of a modern request, as text. */
export const modernMeta = `"_meta":${JSON.stringify({
  'io.modelcontextprotocol/protocolVersion': modernVersion,
  'io.modelcontextprotocol/clientInfo': { name: 'by-hand', version: '1' },
  'io.modelcontextprotocol/clientCapabilities': {},
})}`;

/** The members of an `initialize` request's parameters, as text. */
export const greeting = JSON.stringify({
  protocolVersion: legacyVersion,
  capabilities: {},
  clientInfo: { name: 'by-hand', version: '1' },
}).slice(1, -1);

/** A request from pieces of JSON text, so that no parser of ours can touch a value. */
export function requestText(id, method, ...members) {
  const params = members.filter(Boolean).join(',');
  return `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":{${params}}}`;
}

/** A running `fleetgate serve`, as its HTTP port shows it. */
export class Node {
  /** The authority to trust, if it serves HTTPS. */
  ca;

  constructor(program, origin, dataDirectory) {
    this.program = program;
    this.origin = origin;
    this.url = `${origin}/mcp`;
    this.token = readFileSync(join(dataDirectory, 'owner.token'), 'utf8').trim();
  }

  get pid() {
    return this.program.child.pid;
  }

  /** Every process under the node, zombies included, except the reaper, which is always there. */
  get serverProcesses() {
    return descendantsOf(this.pid).filter((pid) => nameOf(pid) !== 'mcp-reaper');
  }

  async kill() {
    await killTree(this.pid);
    await this.program.ended();
  }

  /** Starts an exchange. A `token` of null sends none; a `body` that is no string goes as JSON. */
  send(method, path, { token = this.token, headers, body, signal } = {}) {
    const outgoing = (this.ca ? https : http).request(this.origin + path, {
      method,
      agent: false,
      ca: this.ca,
      signal,
      headers: {
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
        ...(token && { authorization: `Bearer ${token}` }),
        ...headers,
      },
    });
    return outgoing.end(typeof body === 'object' ? JSON.stringify(body) : body);
  }

  /** One whole exchange, with the options of `send`. */
  async http(method, path, options) {
    const signal = AbortSignal.timeout(patienceMs);
    const [response] = await once(this.send(method, path, { ...options, signal }), 'response');
    const text = await readText(response);
    return {
      status: response.statusCode,
      headers: response.headers,
      text,
      /** The body, or the last event of a stream. */
      get json() {
        return JSON.parse(text.match(/(?<=^data: ).*/gm)?.at(-1) ?? text);
      },
    };
  }

  /** Opens an event stream. `events` grows as they come, until the node or the stream ends. */
  async follow(path, { method = 'GET', ...options } = {}) {
    const [response] = await once(this.send(method, path, options), 'response');
    assert.equal(response.statusCode, 200);
    assert.match(response.headers['content-type'], /^text\/event-stream/);
    const stream = { events: [], hasEnded: false };
    createInterface({ input: response })
      .on(
        'line',
        (line) => /^data: ?\S/.test(line) && stream.events.push(JSON.parse(line.slice(5))),
      )
      .on('error', () => {});
    response.on('close', () => (stream.hasEnded = true));
    return stream;
  }

  /** A modern request whose `id`, `name` and other `members` reach the node as they are written. */
  mcp(method, { id = '1', name, members, headers, token } = {}) {
    return this.http('POST', '/mcp', {
      token,
      body: requestText(id, method, name && `"name":"${name}"`, members, modernMeta),
      headers: {
        'mcp-protocol-version': modernVersion,
        'mcp-method': method,
        ...(name && { 'mcp-name': name }),
        ...headers,
      },
    });
  }

  /** Opens a legacy session, and gives the headers that its requests carry. */
  async openSession(token) {
    const body = requestText(0, 'initialize', greeting);
    const opened = await this.http('POST', '/mcp', { token, body });
    assert.equal(opened.status, 200, opened.text);
    const headers = {
      'mcp-session-id': opened.headers['mcp-session-id'],
      'mcp-protocol-version': legacyVersion,
    };
    const initialized = { jsonrpc: '2.0', method: 'notifications/initialized' };
    await this.http('POST', '/mcp', { token, headers, body: initialized });
    return headers;
  }

  async fleet() {
    return (await this.http('GET', '/api/servers')).json;
  }

  async server(id) {
    return (await this.fleet()).servers.find((server) => server.id === id);
  }

  async actors(kind) {
    const { actors } = (await this.http('GET', '/api/actors')).json;
    return actors.filter((actor) => actor.kind === kind);
  }

  /** Waits until a child of this server has these members in `actors`, and gives it. */
  childWith(server, members) {
    const fits = (child) =>
      child.label.split(' ')[0] === server &&
      Object.entries(members).every(([name, value]) => child[name] === value);
    return until(`a child of ${server} has ${JSON.stringify(members)}`, async () =>
      (await this.actors('child')).find(fits),
    );
  }

  async stamp() {
    const fleet = await this.fleet();
    return { generation: fleet.catalog_generation, digest: fleet.snapshot_digest };
  }

  /** Waits until a server's probe has ended, and gives its status. */
  probed(id) {
    return until(`${id} has listed or failed`, async () => {
      const server = await this.server(id);
      return server?.state !== 'starting' && server;
    });
  }
}
