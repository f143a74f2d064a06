import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import * as modern from '@modelcontextprotocol/client';
import * as modernStdio from '@modelcontextprotocol/client/stdio';
import * as legacy from '@modelcontextprotocol/sdk/client/index.js';
import * as legacyStdio from '@modelcontextprotocol/sdk/client/stdio.js';
import * as legacyHttp from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema, ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { modernVersion } from './node.js';
import { fleetgate } from './sandbox.js';
import { until } from './wait.js';

export const eras = ['legacy', 'modern'];
export const transports = ['http', 'stdio'];
export const clientKinds = eras.flatMap((era) => transports.map((over) => ({ era, over })));

const sdks = {
  legacy: { ...legacy, ...legacyStdio, ...legacyHttp },
  modern: { ...modern, ...modernStdio },
};

export const namesOf = (definitions) => definitions.map(({ name }) => name).sort();

/** The gateway's own failure in a tool's result. */
export function failureOf(result) {
  assert.equal(result.isError, true, JSON.stringify(result));
  return result._meta['fleetgate/error'];
}

/** An official client, connected to a sandbox's node. */
class Client {
  /** Taken from the transport, as the SDKs drop progress that arrives together with its result. */
  #received = [];
  #hasStream = false;

  async open(box, { era = 'legacy', over = 'http', roots, onLink, ...place }) {
    Object.assign(this, { era, over });
    this.sdk = new sdks[era].Client(
      { name: 'fleetgate-tests', version: '1' },
      {
        capabilities: { ...(roots && { roots: {} }), ...(onLink && { elicitation: { url: {} } }) },
        ...(era === 'modern' && { versionNegotiation: { mode: { pin: modernVersion } } }),
      },
    );
    if (roots)
      this.sdk.setRequestHandler(ListRootsRequestSchema, () => ({
        roots: roots.map((path) => ({ uri: pathToFileURL(path).href })),
      }));
    if (onLink)
      this.sdk.setRequestHandler(
        era === 'modern' ? 'elicitation/create' : ElicitRequestSchema,
        async ({ params }) => ({ action: await onLink(params) }),
      );
    this.transport = over === 'http' ? this.#overHttp(box, place) : this.#overStdio(box, place);
    box.onClose(() => this.sdk.close());
    await this.sdk.connect(this.transport);
    const deliver = this.transport.onmessage;
    this.transport.onmessage = (message, ...rest) => {
      this.#received.push(message);
      deliver(message, ...rest);
    };
    return this;
  }

  #overHttp({ node }, { token = node.token, query = '' }) {
    return new sdks[this.era].StreamableHTTPClientTransport(new URL(node.url + query), {
      requestInit: { headers: token ? { authorization: `Bearer ${token}` } : {} },
      fetch: async (url, request) => {
        const response = await fetch(url, request);
        this.#hasStream ||= request.method === 'GET' && response.ok;
        return response;
      },
    });
  }

  #overStdio(box, { command = fleetgate, args = ['stdio'], cwd = box.home, env }) {
    const launch = { command, args, cwd, env: { ...box.env, ...env } };
    return new sdks[this.era].StdioClientTransport(launch);
  }

  /** Ends the session too, which closing alone does not over HTTP. */
  async close() {
    await this.transport.terminateSession?.();
    await this.sdk.close();
  }

  async toolNames() {
    return namesOf((await this.sdk.listTools()).tools);
  }

  call(name, args = {}, options = {}) {
    const params = { name, arguments: args };
    return this.era === 'modern'
      ? this.sdk.callTool(params, options)
      : this.sdk.callTool(params, undefined, options);
  }

  /** The text of a call that must succeed. */
  async text(name, args, options) {
    const result = await this.call(name, args, options);
    assert.ok(!result.isError, JSON.stringify(result));
    return result.content[0].text;
  }

  async json(name, args) {
    return JSON.parse(await this.text(name, args));
  }

  /** Returns once the node can tell this client that a list has changed. */
  async listen() {
    if (this.era === 'modern')
      await this.sdk.listen({
        toolsListChanged: true,
        resourcesListChanged: true,
        promptsListChanged: true,
      });
    else if (this.over === 'http') await until('the stream opens', () => this.#hasStream);
    return this;
  }

  /** The id of each answer since the handshake, also of one that the SDK would drop as unasked. */
  get answeredIds() {
    return this.#received.filter((message) => !message.method).map(({ id }) => id);
  }

  /** The parameters of each notification of this kind so far. */
  notices(kind) {
    const method = `notifications/${kind}`;
    return this.#received
      .filter((message) => message.method === method)
      .map(({ params }) => params);
  }
}

/**
 * Options: `era` and `over`; `roots` (directories) in the legacy era; `token` over HTTP, where null
 * sends none, and `query`; `command`, `args`, `cwd` and `env` over stdio; `onLink`, which gives the
 * `action` for a URL elicitation.
 */
export function connect(box, options = {}) {
  return new Client().open(box, options);
}

/** One client of each kind, each listening for changes. */
export function connectListeners(box) {
  return Promise.all(clientKinds.map(async (kind) => (await connect(box, kind)).listen()));
}

/** Makes a change, and waits until each client has been told of it for each of these lists. */
export async function expectNotices(clients, lists, change) {
  const awaited = clients.flatMap((client) =>
    lists.map((list) => {
      const count = () => client.notices(`${list}/list_changed`).length;
      const what = `the ${client.era} client over ${client.over} hears of changed ${list}`;
      return { what, count, before: count() };
    }),
  );
  await change();
  for (const { what, count, before } of awaited) await until(what, () => count() > before);
}
