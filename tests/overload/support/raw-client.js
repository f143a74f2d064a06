import { once } from 'node:events';
import { connect } from 'node:net';
import { modernMeta, modernVersion, requestText } from '../../e2e/support/node.js';

/** The head of a request to `/mcp` with the owner's token. */
export function headOf(node, bodyBytes, headers) {
  const fields = Object.entries({
    host: new URL(node.origin).host,
    authorization: `Bearer ${node.token}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    'content-length': bodyBytes,
    ...headers,
  });
  return `POST /mcp HTTP/1.1\r\n${fields.map((field) => `${field.join(': ')}\r\n`).join('')}\r\n`;
}

/** The bytes of a call: a modern one, unless it has the headers of a legacy `session`. */
export function callOf(node, name, args, { session, id = 1, progressToken } = {}) {
  const token = progressToken ? `"progressToken":"${progressToken}",` : '';
  const meta = !session && modernMeta.replace('{', `{${token}`);
  const members = [`"name":"${name}"`, `"arguments":${JSON.stringify(args)}`, meta];
  const body = requestText(id, 'tools/call', ...members);
  const modern = {
    'mcp-protocol-version': modernVersion,
    'mcp-method': 'tools/call',
    'mcp-name': name,
  };
  return Buffer.from(headOf(node, body.length, session ?? modern) + body);
}

/** A connection to a sandbox's node that does only what it is told, and so can misbehave. */
export class RawClient {
  /** The last 4 KiB that it has read. */
  tail = '';
  bytesRead = 0;
  isClosed = false;
  /** From its connection to the first byte of an answer. */
  waitedMs;
  #socket;
  #connectedAt;

  static async open(box, { reads = true } = {}) {
    const client = new RawClient();
    const { hostname, port } = new URL(box.node.origin);
    client.#socket = connect(port, hostname)
      .on('error', () => {})
      .on('close', () => (client.isClosed = true));
    box.onClose(() => client.vanish());
    await once(client.#socket, 'connect');
    client.#connectedAt = performance.now();
    if (reads) client.read();
    return client;
  }

  /** Opens this many, each of which sends what `bytesFor` gives for its number. */
  static async crowd(box, count, bytesFor, options) {
    const clients = [];
    while (clients.length < count) {
      const client = await RawClient.open(box, options);
      client.send(bytesFor(clients.length));
      clients.push(client);
    }
    return clients;
  }

  /** Returns once the kernel has taken the bytes, or the connection has broken. */
  send(bytes) {
    return new Promise((done) => this.#socket.write(bytes, done));
  }

  get hasSent() {
    return this.isClosed || this.#socket.writableLength === 0;
  }

  read() {
    this.#socket.on('data', (bytes) => {
      this.waitedMs ??= performance.now() - this.#connectedAt;
      this.bytesRead += bytes.length;
      this.tail = (this.tail + bytes.subarray(-4096).toString('latin1')).slice(-4096);
    });
  }

  /** The code and `retryable` of the gateway's failure in what it has read last, if there is one. */
  get refusal() {
    const [, code] = this.tail.match(/"code":"([a-z-]+)"/) ?? [];
    return code && { code, retryable: this.tail.includes('"retryable":true') };
  }

  /** Resets the connection, as a killed process's kernel would. */
  vanish() {
    if (!this.#socket.destroyed) this.#socket.resetAndDestroy();
  }
}
