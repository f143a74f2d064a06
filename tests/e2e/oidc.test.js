import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { test } from 'node:test';
import { ScriptedHttp } from './servers/scripted-http.js';
import { certificate } from './support/certificates.js';
import { connect, eras, namesOf } from './support/clients.js';
import { jwtPart, nowInSeconds, SigningKey } from './support/issuer.js';
import { Provider, scope } from './support/provider.js';
import { Sandbox } from './support/sandbox.js';
import { remote, scripted } from './support/servers.js';
import { auditRecords, serveTeam, Session } from './support/team.js';
import { until } from './support/wait.js';

const everyone = { everyone: { groups: ['*'] } };

/** `provided` are the provider's options. */
async function serveBehind(t, { args = [], profiles = everyone, servers, ...provided } = {}) {
  const box = new Sandbox(t);
  const provider = await new Provider().start(box, provided);
  const node = await serveTeam(box, {
    servers: await servers?.(box),
    profiles,
    args: [...provider.args, '--oidc-scope', scope, ...args],
  });
  return { box, provider, node };
}

// Unconfined, so that these tests also run where there are no user namespaces.
const local = (box, name, script) => ({ ...scripted(box, name, script), unconfined: true });
const statusWith = async (node, token) => (await node.mcp('tools/list', { token })).status;

async function loggedIn(node, token) {
  await node.openSession(token);
  return (await auditRecords(node, { kind: 'login' })).at(-1).principal;
}

test('the 401 leads to metadata that names the provider and the scope', async (t) => {
  const { node, provider } = await serveBehind(t);
  const { status, headers } = await node.mcp('tools/list', { token: null });
  const path = '/.well-known/oauth-protected-resource';
  assert.equal(status, 401);
  assert.ok(headers['www-authenticate'].includes(`resource_metadata="${node.origin}${path}/mcp"`));
  assert.ok(headers['www-authenticate'].includes(`scope="${scope}"`));
  for (const place of [path, `${path}/mcp`]) {
    const { json } = await node.http('GET', place, { token: null });
    assert.deepEqual(
      [json.resource, json.authorization_servers, json.scopes_supported],
      [node.url, [provider.url], [scope]],
    );
  }
});

test('two users log in by authorization code, and each gets own children and tools', async (t) => {
  const { provider } = await serveBehind(t, {
    groups: { cook: ['galley'], pilot: ['bridge'] },
    servers: (box) => ({ a: local(box, 'a', { tools: ['whoami', 'stir', 'steer'] }) }),
    profiles: {
      galley: { groups: ['galley'], deny: ['a__steer'] },
      bridge: { groups: ['bridge'], deny: ['a__stir'] },
    },
  });
  const [cook, pilot] = await Promise.all([provider.logIn('cook'), provider.logIn('pilot')]);
  assert.deepEqual(namesOf((await cook.client.listTools()).tools), ['a__stir', 'a__whoami']);
  assert.deepEqual(namesOf((await pilot.client.listTools()).tools), ['a__steer', 'a__whoami']);
  const childOf = async ({ client }) =>
    JSON.parse((await client.callTool({ name: 'a__whoami' })).content[0].text).pid;
  const [cooks, pilots] = await Promise.all([cook, pilot].map(childOf));
  assert.notEqual(cooks, pilots);
  assert.equal(await childOf(await provider.logIn('cook')), cooks);
});

test("a session outlives its user's token, and nobody else can use or end it", async (t) => {
  const { node, provider } = await serveBehind(t);
  const session = await Session.open(node, provider.token({ sub: 'cook' }));
  const { headers } = session;
  const ping = { jsonrpc: '2.0', id: 1, method: 'ping' };
  for (const token of [provider.token({ sub: 'pilot' }), node.token])
    for (const [method, body] of [['POST', ping], ['GET'], ['DELETE']])
      assert.equal((await node.http(method, '/mcp', { token, headers, body })).status, 404);
  session.token = provider.token({ sub: 'cook', jti: 'renewed' });
  assert.deepEqual(await session.result('ping'), {});
});

test('a subject called owner is not the owner', async (t) => {
  const { node, provider } = await serveBehind(t);
  const token = provider.token({ sub: 'owner' });
  assert.equal(await loggedIn(node, token), 'oidc:owner');
  assert.equal((await node.http('GET', '/api/servers', { token })).status, 403);
});

test('a token with any one fault is refused', async (t) => {
  const { node, provider } = await serveBehind(t);
  const [key] = provider.keys;
  const good = provider.token();
  const [header, payload, signature] = good.split('.');
  const unsigned = (alg) => `${jwtPart({ alg, kid: key.kid })}.${payload}`;
  const publicPem = key.publicKey.export({ type: 'spki', format: 'pem' });
  const hmac = createHmac('sha256', publicPem).update(unsigned('HS256')).digest('base64url');
  const tampered = jwtPart(provider.claims({ sub: 'another' }));
  assert.equal(await statusWith(node, good), 200);

  for (const [fault, token] of Object.entries({
    'another issuer': provider.token({ iss: `${provider.url}/other` }),
    'no issuer': provider.token({ iss: undefined }),
    'another audience': provider.token({ aud: [`${node.url}/other`, node.origin] }),
    'no audience': provider.token({ aud: undefined }),
    'a past expiry': provider.token({ exp: nowInSeconds() - 1 }),
    'no expiry': provider.token({ exp: undefined }),
    'a future nbf': provider.token({ nbf: nowInSeconds() + 1800 }),
    'no subject': provider.token({ sub: undefined }),
    'alg none': `${unsigned('none')}.`,
    'no signature': `${header}.${payload}.`,
    'HS256 with the public key': `${unsigned('HS256')}.${hmac}`,
    'a tampered payload': `${header}.${tampered}.${signature}`,
    "a stranger's key": new SigningKey('RS256').sign(provider.claims(), { kid: key.kid }),
  })) {
    const { status, headers, text } = await node.mcp('tools/list', { token });
    assert.equal(status, 401, fault);
    assert.match(headers['www-authenticate'], /error="invalid_token"/, fault);
    assert.ok(!text.includes(token), fault);
  }
});

test('a token is taken with the type of RFC 9068, or with none', async (t) => {
  const { node, provider } = await serveBehind(t);
  for (const typ of ['JWT', undefined, 'at+jwt', 'application/at+jwt']) {
    const token = provider.keys[0].sign(provider.claims(), { typ });
    assert.equal(await statusWith(node, token), 200, typ);
  }
});

test('each RS and ES algorithm is taken, and a login works with an ES256 key', async (t) => {
  const keys = ['ES256', 'ES384', 'ES512', 'RS256'].map((alg) => new SigningKey(alg));
  const { node, provider } = await serveBehind(t, { keys });
  const { client, token } = await provider.logIn('cook');
  assert.equal(JSON.parse(Buffer.from(token.split('.')[0], 'base64url')).alg, 'ES256');
  assert.deepEqual(await client.ping(), {});
  for (const key of keys)
    for (const alg of key.alg === 'RS256' ? ['RS256', 'RS384', 'RS512'] : [key.alg])
      assert.equal(await statusWith(node, key.sign(provider.claims(), { alg })), 200, alg);
});

test("a new key is taken at its first use, and a withdrawn key's tokens are not", async (t) => {
  const { node, provider } = await serveBehind(t);
  const old = provider.token();
  assert.equal(await statusWith(node, old), 200);
  provider.useKeys([new SigningKey('RS256')]);
  assert.equal(await statusWith(node, provider.token()), 200);
  assert.equal(await statusWith(node, old), 401);
});

test("Keycloak's tokens work with the documented options", async (t) => {
  const { node, provider } = await serveBehind(t, {
    path: '/realms/team',
    args: ['--public-url', 'https://mcp.invalid', '--oidc-groups-claim', 'realm_access.roles'],
    profiles: { crew: { groups: ['crew'] } },
  });
  const sub = '5d0c1e52-7b1f-4a53-9a5e-0c6f3b1d2e47';
  const withRoles = (roles) =>
    provider.token({
      sub,
      aud: ['https://mcp.invalid/mcp', 'account'],
      typ: 'Bearer',
      azp: 'mcp-client',
      scope: 'openid profile email',
      realm_access: { roles: ['offline_access', 'default-roles-team', ...roles] },
      resource_access: { account: { roles: ['crew'] } },
    });
  assert.equal(await loggedIn(node, withRoles(['crew'])), `oidc:${sub}`);
  assert.equal(await statusWith(node, withRoles([])), 403);
});

test("Entra ID's tokens work with the documented options", async (t) => {
  const [tid, aud, oid] = [1, 2, 3].map((digit) => `00000000-0000-4000-8000-00000000000${digit}`);
  const { node, provider } = await serveBehind(t, {
    path: `/${tid}/v2.0`,
    args: [
      ...['--public-url', 'https://mcp.invalid', '--oidc-audience', aud],
      ...['--oidc-subject-claim', 'oid', '--oidc-groups-claim', 'roles'],
      ...['--oidc-scope', `api://${aud}/mcp`],
    ],
    profiles: { crew: { groups: ['Mcp.Use'] } },
  });
  const claims = { aud, tid, oid, nbf: nowInSeconds(), scp: 'mcp', ver: '2.0', roles: ['Mcp.Use'] };
  const token = (changes) => provider.token({ ...claims, sub: 'differs-by-client', ...changes });
  assert.equal(await loggedIn(node, token()), `oidc:${oid}`);
  assert.equal(await statusWith(node, token({ roles: undefined })), 403);
  assert.equal(await statusWith(node, token({ aud: 'https://mcp.invalid/mcp' })), 401);
  const { headers } = await node.mcp('tools/list', { token: null });
  assert.ok(headers['www-authenticate'].includes(`api://${aud}/mcp`));
});

test('a user whose groups match no profile gets 403, and not the default profile', async (t) => {
  const { node, provider } = await serveBehind(t, { profiles: { crew: { groups: ['crew'] } } });
  for (const groups of [undefined, [], ['Crew'], ['default'], ['*']]) {
    const { status, json } = await node.mcp('tools/list', { token: provider.token({ groups }) });
    assert.deepEqual([status, json.error.data.code], [403, 'authorization-denied']);
  }
  assert.equal(await statusWith(node, provider.token({ groups: 'crew' })), 200);
});

test("a user's token reaches no server", async (t) => {
  let far;
  const { box, provider } = await serveBehind(t, {
    async servers(box) {
      far = await remote(box, new ScriptedHttp({ tools: ['mirror'] }).handler);
      return { far: { url: far.url }, near: local(box, 'near', { tools: ['mirror', 'whoami'] }) };
    },
  });
  const { token } = await provider.logIn('cook');
  const seen = [];
  for (const era of eras) {
    const client = await connect(box, { era, token });
    for (const tool of ['far__mirror', 'near__mirror', 'near__whoami'])
      seen.push(await client.text(tool));
  }
  for (const part of token.split('.'))
    assert.ok(!JSON.stringify([seen, far.requests]).includes(part));
  assert.ok(far.requests.every(({ headers }) => !headers.authorization));
});

test('a provider on HTTPS is trusted through --oidc-ca-file, and not without it', async (t) => {
  const box = new Sandbox(t);
  const issuer = await certificate(box, 'authority');
  const { tls } = await certificate(box, 'provider', { subject: 'IP:127.0.0.1', issuer });
  const provider = await new Provider().start(box, { tls });
  const wary = await serveTeam(box, { profiles: everyone, args: provider.args });
  await until('the node complains', () => /keys cannot be read.*certif/.test(wary.program.stderr));
  assert.deepEqual(provider.requests, []);
  await wary.kill();
  const node = await box.listen([...provider.args, '--oidc-ca-file', issuer.file]);
  assert.equal(await statusWith(node, provider.token()), 200);
});
