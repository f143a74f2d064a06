import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { remote } from './servers.js';

export const nowInSeconds = () => Math.floor(Date.now() / 1000);
export const jwtPart = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

export class SigningKey {
  kid = randomUUID();

  constructor(alg = 'ES256') {
    const namedCurve = { ES256: 'P-256', ES384: 'P-384', ES512: 'P-521' }[alg];
    const pair = namedCurve
      ? generateKeyPairSync('ec', { namedCurve })
      : generateKeyPairSync('rsa', { modulusLength: 2048 });
    Object.assign(this, pair, { alg });
  }

  /** `half` is `publicKey` or `privateKey`. */
  jwk(half) {
    return { ...this[half].export({ format: 'jwk' }), kid: this.kid, use: 'sig' };
  }

  sign(claims, header) {
    const { alg, ...rest } = { alg: this.alg, kid: this.kid, typ: 'JWT', ...header };
    const text = `${jwtPart({ alg, ...rest })}.${jwtPart(claims)}`;
    const key = { key: this.privateKey, dsaEncoding: 'ieee-p1363' };
    return `${text}.${sign(`sha${alg.slice(2)}`, Buffer.from(text), key).toString('base64url')}`;
  }
}

/** As much of an OpenID provider as a node sees: its metadata and its keys. */
export class Issuer {
  keys = [new SigningKey()];

  async start(box, { path = '', tls } = {}) {
    const handler = (request, response) => this.handle(request, response);
    const { url, requests } = await remote(box, handler, tls);
    return Object.assign(this, { box, requests, url: new URL(url).origin + path });
  }

  handle({ url }, response) {
    const body = url.endsWith('/keys')
      ? { keys: this.keys.map((key) => key.jwk('publicKey')) }
      : { issuer: this.url, jwks_uri: `${this.url}/keys` };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  }

  /** The options of a node that takes its tokens. */
  get args() {
    return ['--oidc-issuer', this.url];
  }

  /** Those of a token that the sandbox's node takes, except as `changes` say. */
  claims(changes) {
    const exp = nowInSeconds() + 3600;
    return { iss: this.url, aud: this.box.node.url, sub: 'someone', exp, ...changes };
  }

  token(changes) {
    return this.keys[0].sign(this.claims(changes));
  }
}
