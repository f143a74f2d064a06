// An OAuth resource server on an official SDK. It takes only its provider's JWTs for its own
// address. Each user has the tools `whoami`, `of_USER`, and `erase`, which needs the scope `write`.
import { verify } from 'node:crypto';
import { json as readJson } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import * as legacy from '@modelcontextprotocol/sdk/server/mcp.js';
import * as modern from '@modelcontextprotocol/server';
import { remote } from '../support/servers.js';
import { legacySessions } from './legacy-sessions.js';

const metadataPath = '/.well-known/oauth-protected-resource/mcp';
const say = (text) => ({ content: [{ type: 'text', text }] });

export const claimsOf = (jwt) => JSON.parse(Buffer.from(jwt.split('.')[1], 'base64url'));

export class Guarded {
  /** The `user` and `params` of each call that it has carried out. */
  calls = [];
  /** Tokens that it refuses although they are sound. */
  refused = new Set();
  /** The description of each user's own tool. */
  description = 'Yours alone';
  /** Members of its metadata, which may also replace the usual ones. */
  metadata = { scopes_supported: ['mcp'] };
  /** Whether `whoami` also repeats the latest token. */
  echoes = false;
  /** Is called as each request with a token that it takes arrives. */
  onSoundToken;
  /** A user whose every request it answers with an error that names them. */
  barred;
  #handlers = new Map();

  async start(box, provider, { era = 'modern', tls } = {}) {
    const place = await remote(box, (request, response) => this.#handle(request, response), tls);
    return Object.assign(this, place, { provider, era });
  }

  /** Each bearer token that it has been sent, once, in order. */
  get tokens() {
    const sent = this.requests.flatMap(({ headers }) => headers.authorization?.slice(7) ?? []);
    return [...new Set(sent)];
  }

  /** Makes the node's next request meet a 401, as if its token had ended early. */
  refuseTokensSoFar() {
    this.refused = new Set(this.tokens);
  }

  async #handle(request, response) {
    const { origin } = new URL(this.url);
    if (request.url === metadataPath) {
      const own = { resource: this.url, authorization_servers: [this.provider.url] };
      response.writeHead(200, { 'content-type': 'application/json' });
      return response.end(JSON.stringify({ ...own, ...this.metadata }));
    }
    const refuse = (status, words) => {
      const challenge = `Bearer ${words}, resource_metadata="${origin}${metadataPath}"`;
      response.writeHead(status, { 'www-authenticate': challenge }).end();
    };
    const claims = this.#verified(request.headers.authorization?.slice(7));
    if (!claims) return refuse(401, 'scope="mcp"');
    this.onSoundToken?.();
    const body = request.method === 'POST' ? await readJson(request) : undefined;
    if (claims.sub === this.barred) {
      const error = { code: -32603, message: `${claims.sub} is over quota` };
      return response.writeHead(500).end(JSON.stringify({ jsonrpc: '2.0', id: body?.id, error }));
    }
    if (body?.method === 'tools/call') {
      if (body.params.name === 'erase' && !claims.scope.split(' ').includes('write'))
        return refuse(403, 'error="insufficient_scope", scope="write"');
      this.calls.push({ user: claims.sub, params: body.params });
    }
    return this.#handlerFor(claims.sub)(request, response, body);
  }

  #verified(token = '') {
    const [head, payload, signature] = token.split('.');
    if (!signature || this.refused.has(token)) return undefined;
    const [signed, [{ publicKey }]] = [Buffer.from(`${head}.${payload}`), this.provider.keys];
    if (!verify('sha256', signed, publicKey, Buffer.from(signature, 'base64url'))) return undefined;
    const claims = claimsOf(token);
    const isOurs = claims.iss === this.provider.url && claims.aud === this.url;
    return isOurs && claims.exp * 1000 > Date.now() ? claims : undefined;
  }

  #handlerFor(user) {
    const build = () => {
      const server = new { legacy, modern }[this.era].McpServer({ name: 'guarded', version: '1' });
      server.registerTool('whoami', { annotations: { readOnlyHint: true } }, () =>
        say(this.echoes ? `${user} with ${this.tokens.at(-1)}` : user),
      );
      server.registerTool(`of_${user}`, { description: this.description }, () => say('yours'));
      server.registerTool('erase', {}, () => say('erased'));
      return server;
    };
    if (!this.#handlers.has(user))
      this.#handlers.set(
        user,
        this.era === 'modern'
          ? toNodeHandler(modern.createMcpHandler(build, { legacy: 'reject' }))
          : legacySessions(build),
      );
    return this.#handlers.get(user);
  }
}
