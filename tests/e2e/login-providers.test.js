import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { Guarded } from './servers/guarded.js';
import { certificate } from './support/certificates.js';
import { failureOf } from './support/clients.js';
import { GrantingProvider, loggedIn, serveGuarded, toolsOf, User } from './support/logins.js';
import { Sandbox } from './support/sandbox.js';
import { remote } from './support/servers.js';
import { serveTeam } from './support/team.js';

async function addServer({ box, node }, name, entry) {
  await box.run(['import', box.writeFleet({ [name]: entry }, `${name}.json`)]);
  return node.probed(name);
}

test("a link asks for the challenge's scopes, with PKCE and the server as resource", async (t) => {
  const { box, node, wiki } = await serveGuarded(t);
  wiki.metadata = { scopes_supported: ['mcp', 'write'] };
  const cook = await User.create(box, 'cook');
  const { location } = await cook.browser.visit(await cook.link(), {});
  const {
    client_id: client,
    state,
    code_challenge: challenge,
    ...rest
  } = Object.fromEntries(location.searchParams);
  for (const value of [client, state, challenge]) assert.match(value, /^[\w-]{43}$/);
  assert.deepEqual(rest, {
    response_type: 'code',
    code_challenge_method: 'S256',
    redirect_uri: `${node.origin}/oauth/callback`,
    resource: wiki.url,
    scope: 'mcp offline_access',
    prompt: 'consent',
  });
});

test('a provider that registers no clients is used with one made by hand', async (t) => {
  const team = await serveGuarded(t, { registers: false });
  const { box, node, provider, wiki } = team;
  const cook = await User.create(box, 'cook');
  assert.equal(
    failureOf(await cook.call('wiki__login')).message,
    'wiki cannot be logged in to, as its provider registers no clients; make one there with the ' +
      `callback ${node.origin}/oauth/callback, and give the entry "oauth" with its "client_id" ` +
      'and "client_secret"',
  );
  const oauth = await provider.addClient('a secret: 100% +/=');
  await addServer(team, 'known', { url: wiki.url, oauth });
  await cook.logIn('known');
  wiki.refuseTokensSoFar();
  assert.equal(await cook.text('known__whoami'), 'cook');
  assert.deepEqual(
    provider.exchanges.map(({ type, client }) => `${type} ${client}`),
    ['authorization_code by-hand', 'refresh_token by-hand'],
  );

  await addServer(team, 'wrong', { url: wiki.url, oauth: { ...oauth, client_secret: 'wrong' } });
  const page = await cook.browser.visit(await cook.browser.authorize(await cook.link('wrong')));
  assert.deepEqual(page.paragraphs, [
    'wrong was refused a token by its provider, with "invalid_client"; check its "client_id" and ' +
      '"client_secret"',
  ]);
});

test("an entry's client is shown only to the first provider that its server names", async (t) => {
  const team = await serveGuarded(t);
  const { box, provider, wiki } = team;
  await addServer(team, 'known', { url: wiki.url, oauth: await provider.addClient('secret') });
  await (await User.create(box, 'cook')).link('known');
  wiki.provider = await new GrantingProvider().start(box);
  const { message } = failureOf(await (await User.create(box, 'mate')).call('known__login'));
  assert.equal(
    message,
    `known cannot be logged in to, as it now names the provider ${wiki.provider.url}, and its ` +
      `"client_id" is one of ${provider.url}; if that is right, give it as "oauth.issuer"`,
  );
});

test('client credentials give all callers one token, with no login', async (t) => {
  const team = await serveGuarded(t);
  const { box, provider, wiki } = team;
  const oauth = { ...(await provider.addClient('secret')), grant: 'client_credentials' };
  assert.equal((await addServer(team, 'robot', { url: wiki.url, oauth })).state, 'ready');
  const [cook, mate] = [await User.create(box, 'cook'), await User.create(box, 'mate')];
  for (const user of [cook, mate]) assert.equal(await user.text('robot__whoami'), 'by-hand');
  assert.deepEqual(provider.history, ['client_credentials']);
  wiki.refuseTokensSoFar();
  for (const user of [cook, mate]) assert.equal(await user.text('robot__whoami'), 'by-hand');
  assert.deepEqual(provider.history, ['client_credentials', 'client_credentials']);

  const { status, json } = await cook.http('POST', '/api/logins/robot');
  assert.deepEqual(
    [status, json.detail],
    [400, 'robot has its own credentials, and takes no login'],
  );
  assert.deepEqual((await box.json(['logins'])).logins, []);
});

test('a shared server, and one with its own Authorization, take no logins', async (t) => {
  const team = await serveGuarded(t);
  const cook = await loggedIn(team.box, 'cook');
  const entries = {
    shared: { isolation: 'shared' },
    own: { headers: { Authorization: 'Bearer x' } },
  };
  for (const [name, keys] of Object.entries(entries)) {
    assert.equal((await addServer(team, name, { url: team.wiki.url, ...keys })).state, 'failed');
    const { json } = await cook.http('POST', `/api/logins/${name}`);
    assert.match(json.detail, /it is "shared"|takes no login/);
  }
  assert.deepEqual(await cook.toolNames(), toolsOf('cook'));
});

/** A port that counts its connections, and serves none. */
async function bystander(box, host) {
  const seen = { connections: 0 };
  const server = createServer((socket) => socket.destroy(void seen.connections++));
  await once(server.listen(0, host), 'listening');
  box.onClose(() => server.close());
  return Object.assign(seen, { port: server.address().port });
}

test('metadata that leads to plain http or a private address is not followed', async (t) => {
  const box = new Sandbox(t);
  const { file, tls } = await certificate(box, 'wiki', { subject: 'IP:127.0.0.1' });
  const [near, next] = [await bystander(box, '127.0.0.1'), await bystander(box, '127.0.0.2')];
  // All plain spellings of loopback count as the entry's own host, and this one does not.
  const mapped = `[::ffff:127.0.0.1]:${near.port}`;
  async function providerWith(endpoints) {
    const { url } = await remote(
      box,
      (_, response) => {
        const own = { authorization_endpoint: `${url}/auth`, token_endpoint: `${url}/token` };
        const pkce = { code_challenge_methods_supported: ['S256'] };
        response.end(JSON.stringify({ issuer: url, ...own, ...pkce, ...endpoints }));
      },
      tls,
    );
    return url;
  }
  const redirect = (_, response) =>
    response.writeHead(307, { location: `https://127.0.0.2:${next.port}/` }).end();
  const [plain, notPublic] = [/leads to 127\.0\.0\.\d:\d+ without https$/, /public|private/];
  const cases = [
    [`http://127.0.0.1:${near.port}`, plain],
    [`http://127.0.0.2:${next.port}`, plain],
    [`https://${mapped}`, notPublic],
    [await providerWith({ token_endpoint: `http://127.0.0.2:${next.port}/token` }), plain],
    [await providerWith({ authorization_endpoint: `http://127.0.0.2:${next.port}/auth` }), plain],
    [await providerWith({ registration_endpoint: `http://127.0.0.2:${next.port}/reg` }), plain],
    [await providerWith({ registration_endpoint: `https://${mapped}/reg` }), notPublic],
    [(await remote(box, redirect, tls)).url, /has no metadata$/],
  ];
  const servers = {};
  for (const [index, [url]] of cases.entries()) {
    const guarded = await new Guarded().start(box, { url }, { tls });
    servers[`s${index}`] = { url: guarded.url, ca_file: file };
  }
  const node = await serveTeam(box, { servers });
  for (const [index, [, cause]] of cases.entries()) {
    const { json, text } = await node.http('POST', `/api/logins/s${index}`);
    assert.equal(json.code, 'child-unavailable', text);
    assert.match(json.detail, cause);
  }
  assert.deepEqual([near.connections, next.connections], [0, 0]);
});

test("metadata that names another resource gets no link, as its token would be that one's", async (t) => {
  const { box, provider, wiki } = await serveGuarded(t);
  wiki.metadata = { resource: `${provider.url}/mcp` };
  assert.equal(
    failureOf(await (await User.create(box, 'cook')).call('wiki__login')).message,
    'wiki cannot be logged in to, as its metadata is that of another "resource" than its "url"',
  );
});
