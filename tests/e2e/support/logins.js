import assert from 'node:assert/strict';
import { Guarded } from '../servers/guarded.js';
import { Browser } from './browser.js';
import { connect, namesOf } from './clients.js';
import { hour, Provider, scope } from './provider.js';
import { Sandbox } from './sandbox.js';
import { serveTeam, tokenFor } from './team.js';

/** A real provider that rotates refresh tokens, and ends a grant if an old one comes again. */
export class GrantingProvider extends Provider {
  /** Each request for tokens: its `type` and `client`, and the `error` or the tokens it got. */
  exchanges = [];
  /** How long its next access tokens last. */
  lifetimes = [];
  /** Scopes that it leaves out of access tokens. */
  withheld = [];
  isDown = false;
  /** Is called and awaited before each revocation. */
  gate;

  async start(box, { registers = true, ...options } = {}) {
    this.registers = registers;
    await super.start(box, options);
    const note = ({ oidc }, outcome) =>
      this.exchanges.push({
        type: oidc.params?.grant_type,
        client: oidc.client?.clientId,
        ...outcome,
      });
    this.oidc.on('grant.success', (context) => note(context, context.body));
    this.oidc.on('grant.error', (context, { error }) => note(context, { error }));
    return this;
  }

  configuration() {
    const common = super.configuration(`${scope} write`);
    const lifetime = () => this.lifetimes.shift() ?? hour;
    const withhold = (claims) => {
      const granted = claims.scope?.split(' ').filter((one) => !this.withheld.includes(one));
      claims.scope = granted?.join(' ');
    };
    return {
      ...common,
      scopes: [...common.scopes, 'offline_access', 'write'],
      rotateRefreshToken: true,
      formats: { customizers: { jwt: (_context, _token, { payload }) => withhold(payload) } },
      ttl: {
        ...common.ttl,
        AccessToken: lifetime,
        ClientCredentials: lifetime,
        RefreshToken: hour,
      },
      features: {
        ...common.features,
        registration: { enabled: this.registers },
        revocation: { enabled: true, allowedPolicy: () => true },
        clientCredentials: { enabled: true },
      },
    };
  }

  handle(request, response) {
    if (this.isDown) response.writeHead(503).end();
    else if (request.url.endsWith('/revocation') && this.gate)
      this.gate().then(() => super.handle(request, response));
    else super.handle(request, response);
  }

  /** Registers a client by hand, and gives the `oauth` of an entry that uses it. */
  async addClient(secret, metadata) {
    const oauth = { client_id: 'by-hand', client_secret: secret };
    await this.oidc.Client.adapter.upsert(oauth.client_id, {
      ...oauth,
      redirect_uris: [`${this.box.node.origin}/oauth/callback`],
      grant_types: ['authorization_code', 'refresh_token', 'client_credentials'],
      ...metadata,
    });
    return oauth;
  }

  /** The type of each exchange so far, with its error if it had one. */
  get history() {
    return this.exchanges.map(({ type, error }) => (error ? `${type}: ${error}` : type));
  }
}

/** Ends the latest grant behind the node's back, as a user does on the provider's own pages. */
export async function endGrant(provider, server) {
  const refreshToken = await provider.oidc.RefreshToken.find(
    provider.exchanges.at(-1).refresh_token,
  );
  await refreshToken.destroy();
  server.refuseTokensSoFar();
}

/** A node with one server, `wiki`, that takes logins. `keys` go into its entry. */
export async function serveGuarded(t, { era, keys, profiles, name = 'wiki', ...provided } = {}) {
  const box = new Sandbox(t);
  const provider = await new GrantingProvider().start(box, provided);
  const wiki = await new Guarded().start(box, provider, { era });
  const node = await serveTeam(box, {
    servers: { [name]: { url: wiki.url, ...keys } },
    profiles: { crew: { groups: ['*'], role: 'viewer' }, ...profiles },
    args: [...provider.args, '--oidc-scope', scope],
  });
  return { box, node, provider, wiki };
}

/** A principal, who follows the sandbox's node through restarts. */
export class User {
  static async create(box, name, profile = 'crew') {
    return new User(box, name, await tokenFor(box.node, name, { profile }));
  }

  constructor(box, name, token) {
    Object.assign(this, { box, name, token, browser: new Browser(name) });
  }

  http(method, path, body) {
    return this.box.node.http(method, path, { token: this.token, body });
  }

  connect(options) {
    return connect(this.box, { token: this.token, ...options });
  }

  async toolNames() {
    const { json } = await this.box.node.mcp('tools/list', { token: this.token });
    return namesOf(json.result.tools);
  }

  /** A call by a client that cannot open links. */
  async call(name) {
    const { json, text } = await this.box.node.mcp('tools/call', { name, token: this.token });
    assert.ok(json.result, text);
    return json.result;
  }

  async text(name) {
    const result = await this.call(name);
    assert.ok(!result.isError, JSON.stringify(result));
    return result.content[0].text;
  }

  async link(server = 'wiki') {
    const { status, json, text } = await this.http(
      'POST',
      `/api/logins/${encodeURIComponent(server)}`,
    );
    assert.equal(status, 200, text);
    return json.url;
  }

  async logIn(server) {
    await this.browser.logIn(await this.link(server));
    return this;
  }

  async logins() {
    return (await this.http('GET', '/api/logins')).json.logins;
  }
}

export const loggedIn = async (box, name, profile) =>
  (await User.create(box, name, profile)).logIn();

/** What `wiki` lists for this user. */
export const toolsOf = (user) => ['wiki__erase', `wiki__of_${user}`, 'wiki__whoami'];

export const linkIn = (text) => text.match(/http\S+\/login\/[\w-]+/)?.[0];
