import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ScriptedHttp } from './servers/scripted-http.js';
import { sdkHandler } from './servers/sdk.js';
import { certificate } from './support/certificates.js';
import { connect, eras, failureOf } from './support/clients.js';
import { Sandbox } from './support/sandbox.js';
import { remote } from './support/servers.js';

for (const era of eras)
  test(`a ${era} server with a trusted certificate is served over TLS`, async (t) => {
    const box = new Sandbox(t);
    const issuer = await certificate(box, 'authority');
    const { tls } = await certificate(box, 'server', {
      subject: 'DNS:localhost,IP:127.0.0.1',
      issuer,
    });
    const { url, port } = await remote(box, sdkHandler(era), tls);
    const fleet = { address: { url }, name: { url: `https://localhost:${port}/mcp` } };
    await box.serve(fleet, { env: { SSL_CERT_FILE: issuer.file } });
    const client = await connect(box);
    const text = 'many records '.repeat(50_000);
    assert.ok((await client.text('address__echo', { text })) === text);
    assert.equal(await client.text('name__echo', { text: 'ahoy' }), 'ahoy');
  });

for (const [fault, subject, isTrusted] of [
  ['from an unknown authority', 'DNS:localhost,IP:127.0.0.1', false],
  ['for another name', 'DNS:other.invalid', true],
])
  test(`a server with a certificate ${fault} is sent nothing`, async (t) => {
    const box = new Sandbox(t);
    const trusted = await certificate(box, 'authority');
    const issuer = isTrusted ? trusted : await certificate(box, 'stranger');
    const { tls } = await certificate(box, 'server', { subject, issuer });
    const { url, port, requests } = await remote(box, new ScriptedHttp().handler, tls);
    const fleet = { address: { url }, name: { url: `https://localhost:${port}/mcp` } };
    const node = await box.serve(fleet, { env: { SSL_CERT_FILE: trusted.file } });
    for (const id of Object.keys(fleet)) {
      const { state, error } = await node.server(id);
      assert.deepEqual([state, error.code], ['failed', 'child-unavailable']);
      assert.match(error.message, /certificate/);
    }
    assert.deepEqual(requests, []);
  });

for (const era of eras)
  test(`calls to a ${era} server reuse their connections`, async (t) => {
    const box = new Sandbox(t);
    const { url, requests } = await remote(box, sdkHandler(era));
    await box.serve({ far: { url } });
    const client = await connect(box);
    await client.text('far__echo', { text: 'opens the session' });
    requests.length = 0;
    for (let call = 0; call < 40; call++)
      assert.equal(await client.text('far__echo', { text: `${call}` }), `${call}`);
    // More than one, as a call may begin before the stream of the last has ended.
    const connections = new Set(requests.map(({ connection }) => connection));
    assert.ok(connections.size <= 5, `40 calls took ${connections.size} connections`);
  });

test("a server gets its entry's headers, and never the client's token", async (t) => {
  const box = new Sandbox(t);
  const { url, requests } = await remote(box, new ScriptedHttp().handler);
  const node = await box.serve({ far: { url, headers: { 'X-Api-Key': 'its-own' } } });
  await (await connect(box)).text('far__echo', { text: 'ahoy' });
  assert.deepEqual([...new Set(requests.map(({ headers }) => headers['x-api-key']))], ['its-own']);
  assert.ok(!JSON.stringify(requests).includes(node.token));
});

test('a 307 is followed within its origin, and not to another', async (t) => {
  const box = new Sandbox(t);
  const { handler } = new ScriptedHttp();
  const redirecting = (location) => (request, response) =>
    request.url === '/mcp'
      ? response.writeHead(307, { location }).end()
      : handler(request, response);
  const near = await remote(box, redirecting('/mcp/'));
  const elsewhere = await remote(box, handler);
  const away = await remote(box, redirecting(elsewhere.url));
  const node = await box.serve({ near: { url: near.url }, away: { url: away.url } });

  assert.equal(await (await connect(box)).text('near__echo', { text: 'ahoy' }), 'ahoy');
  assert.match((await node.server('away')).error.message, /307.*same origin/);
  assert.deepEqual(elsewhere.requests, []);
});

for (const [fault, misbehave, expected] of [
  [
    'is refused with 401 fails as not delivered',
    (response) => response.writeHead(401).end(),
    { code: 'authorization-required', delivered: false },
  ],
  [
    'loses its connection fails as delivered',
    (response) => response.destroy(),
    { code: 'child-unavailable', delivered: true },
  ],
])
  test(`a call that ${fault}, and is not sent again`, async (t) => {
    const box = new Sandbox(t);
    const handler = sdkHandler('modern');
    const isTheCall = ({ headers }) => headers['mcp-name'] === 'waits';
    const { url, requests } = await remote(box, (request, response) =>
      isTheCall(request) ? misbehave(response) : handler(request, response),
    );
    await box.serve({ far: { url } });
    const client = await connect(box);
    const { code, delivered } = failureOf(await client.call('far__waits'));
    assert.deepEqual({ code, delivered }, expected);
    assert.equal(await client.text('far__echo', { text: 'ahoy' }), 'ahoy');
    assert.equal(requests.filter(isTheCall).length, 1);
  });
