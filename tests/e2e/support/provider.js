import assert from 'node:assert/strict';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import OidcProvider from 'oidc-provider';
import { Browser } from './browser.js';
import { Issuer, SigningKey } from './issuer.js';

export const scope = 'mcp';

export const hour = 3600;
// Making an RSA key is slow, so all providers of a test file begin with the same.
const firstKey = new SigningKey('RS256');

/** A real OpenID provider, at which any name logs in with any password. */
export class Provider extends Issuer {
  #groups;
  #handler;

  /** `groups` has each user's. */
  async start(box, { groups = {}, keys = [firstKey], ...place } = {}) {
    await super.start(box, place);
    this.#groups = groups;
    this.useKeys(keys);
    return this;
  }

  /** Starts anew with these keys, of which the first signs. */
  useKeys(keys) {
    this.keys = keys;
    this.oidc = new OidcProvider(this.url, this.configuration());
    this.#handler = this.oidc.callback();
  }

  configuration(resourceScope = scope) {
    const [{ alg }] = this.keys;
    return {
      jwks: { keys: this.keys.map((key) => key.jwk('privateKey')) },
      clientDefaults: { id_token_signed_response_alg: alg },
      cookies: { keys: ['for tests only'] },
      scopes: ['openid', scope],
      ttl: { AccessToken: hour, Grant: hour, Interaction: hour, Session: hour },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
      extraTokenClaims: (_, { accountId }) => ({ groups: this.#groups[accountId] }),
      features: {
        registration: { enabled: true },
        resourceIndicators: {
          getResourceServerInfo: () => ({
            scope: resourceScope,
            accessTokenFormat: 'jwt',
            jwt: { sign: { alg } },
          }),
        },
      },
    };
  }

  handle(request, response) {
    const mount = new URL(this.url).pathname.replace(/\/$/, '');
    // The provider learns where it is mounted from the difference of these two.
    Object.assign(request, { originalUrl: request.url, url: request.url.slice(mount.length) });
    this.#handler(request, response);
  }

  /** An official client that knows only the node's address, and the token that it came by. */
  async logIn(user) {
    const authProvider = new Keyring(`${this.url}/callback`);
    const transport = () =>
      new StreamableHTTPClientTransport(new URL(this.box.node.url), { authProvider });
    const newClient = () => new Client({ name: 'fleetgate-tests', version: '1' });
    const refused = transport();
    await assert.rejects(newClient().connect(refused), UnauthorizedError);
    const { authorizationUrl, redirectUrl } = authProvider;
    const callback = await new Browser(user).authorize(authorizationUrl, redirectUrl);
    assert.ok(callback.searchParams.has('code'), callback.href);
    await refused.finishAuth(callback.searchParams.get('code'));
    const client = newClient();
    this.box.onClose(() => client.close());
    await client.connect(transport());
    return { client, token: authProvider.tokens().access_token };
  }
}

/** What the SDK asks its application to keep. */
class Keyring {
  #kept = {};

  constructor(redirectUrl) {
    this.redirectUrl = redirectUrl;
    this.clientMetadata = { redirect_uris: [redirectUrl], token_endpoint_auth_method: 'none' };
  }

  clientInformation = () => this.#kept.client;
  saveClientInformation = (client) => (this.#kept.client = client);
  tokens = () => this.#kept.tokens;
  saveTokens = (tokens) => (this.#kept.tokens = tokens);
  codeVerifier = () => this.#kept.verifier;
  saveCodeVerifier = (verifier) => (this.#kept.verifier = verifier);
  redirectToAuthorization = (url) => (this.authorizationUrl = url);
}
