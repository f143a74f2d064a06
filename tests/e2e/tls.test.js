import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { connect as connectTls } from 'node:tls';
import { ScriptedHttp } from './servers/scripted-http.js';
import { certificate } from './support/certificates.js';
import { connect } from './support/clients.js';
import { fleetgate, Sandbox } from './support/sandbox.js';
import { remote, scripted } from './support/servers.js';
import { namespaceObstacle, serveTeam, Session } from './support/team.js';
import { until } from './support/wait.js';

const subject = 'IP:127.0.0.1';

/** Its certificate comes from an intermediate authority, which the node must send along. */
async function serveTls(t) {
  const box = new Sandbox(t);
  const root = await certificate(box, 'root');
  const issuer = await certificate(box, 'intermediate', { issuer: root });
  const { tls, keyFile } = await certificate(box, 'node', { subject, issuer });
  const chain = box.write('chain.pem', `${tls.cert}${issuer.tls.cert}`);
  const node = await serveTeam(box, {
    servers: { a: scripted(box, 'a', { tools: ['echo', 'fill', 'measure', 'plod'] }) },
    args: ['--tls-cert', chain, '--tls-key', keyFile],
  });
  node.ca = root.tls.cert;
  return { box, node, root };
}

test('HTTPS carries calls, large messages and streams', async (t) => {
  const { box, node } = await serveTls(t);
  assert.match(node.url, /^https:/);
  const session = await Session.open(node);
  const call = async (name, args) =>
    (await session.result('tools/call', { name, arguments: args })).content[0].text;
  const bytes = 8 << 20;
  assert.equal(await call('a__echo', { text: 'ahoy' }), 'ahoy');
  assert.ok((await call('a__fill', { bytes })) === 'x'.repeat(bytes));
  assert.equal(await call('a__measure', { text: 'x'.repeat(bytes) }), String(bytes));

  const params = { name: 'a__plod', arguments: { ms: 300 }, _meta: { progressToken: 1 } };
  const { text } = await session.post({ jsonrpc: '2.0', id: 1, method: 'tools/call', params });
  assert.match(text, /notifications\/progress[^]*arrived/);
  const { events } = await session.stream();
  await box.run(['remove', 'a']);
  await until('the stream tells of it', () =>
    events.some(({ method }) => method === 'notifications/tools/list_changed'),
  );
});

test('a node that serves HTTPS can be the remote server of another', async (t) => {
  const { node, root } = await serveTls(t);
  const box = new Sandbox(t);
  const headers = { authorization: `Bearer ${node.token}` };
  await box.serve({ far: { url: node.url, headers, ca_file: root.file } });
  assert.equal(await (await connect(box)).text('far__a__echo', { text: 'ahoy' }), 'ahoy');
});

test('the HTTPS port takes TLS 1.2, and neither older versions nor plain HTTP', async (t) => {
  const { node } = await serveTls(t);
  const { hostname: host, port } = new URL(node.url);
  async function shakeHands(version) {
    const versions = { minVersion: version, maxVersion: version, ciphers: 'ALL@SECLEVEL=0' };
    const socket = connectTls({ host, port, ca: node.ca, ...versions });
    await once(socket, 'secureConnect');
    socket.destroy();
  }
  await assert.rejects(shakeHands('TLSv1.1'), /alert|ECONNRESET|disconnected/);
  await assert.rejects(fetch(`http://${host}:${port}/healthz`));
  await shakeHands('TLSv1.2');
  assert.equal((await node.http('GET', '/healthz')).status, 200);
});

test('a node with an unusable certificate or key says so, and does not start', async (t) => {
  const box = new Sandbox(t);
  const [own, other] = [await certificate(box, 'own'), await certificate(box, 'other')];
  const [junk, missing] = [box.write('junk.pem', 'junk'), box.path('missing.pem')];
  const [rsa, locked] = [box.path('rsa.key'), box.path('locked.key')];
  const openssl = (...args) => box.run(args, { command: 'openssl' });
  await openssl('genpkey', '-algorithm', 'rsa', '-out', rsa);
  await openssl('pkey', '-in', own.keyFile, '-aes128', '-passout', 'pass:sesame', '-out', locked);
  const serve = ['serve', '--listen', '127.0.0.1:0'];
  await box.run([...serve, '--tls-cert', own.file], { status: 2 });
  await box.run([...serve, '--tls-key', own.keyFile], { status: 2 });
  for (const [cert, key] of [
    [missing, own.keyFile],
    [junk, own.keyFile],
    [own.file, missing],
    [own.file, junk],
    [own.file, other.keyFile],
    [own.file, locked],
    [own.file, rsa],
  ]) {
    const program = box.start([...serve, '--tls-cert', cert, '--tls-key', key]);
    await until(
      'it ends or serves',
      () => program.hasEnded || program.stderr.includes('listening'),
    );
    assert.ok([1, 2].includes(program.status), `${cert} ${key}: ${program.stderr}`);
    assert.match(program.stderr, /tls-cert|tls-key|certificate|\.pem|\.key/);
  }
});

test('beyond loopback a node refuses plain HTTP before it serves', async (t) => {
  const box = new Sandbox(t);
  // In a network of its own, so that even a node that fails to refuse is open to nobody.
  const obstacle = await namespaceObstacle(box, '-Urn');
  if (obstacle) return t.skip(obstacle);
  const settings = () => readFileSync(box.path('data/settings.json'), 'utf8');
  const before = settings();
  const args = ['-Urn', fleetgate, 'serve', '--listen', '0.0.0.0:0'];
  const { stderr } = await box.run(args, { command: 'unshare', status: 1 });
  assert.match(stderr, /--tls-cert.*--allow-plain-http/);
  assert.doesNotMatch(stderr, /listening/);
  assert.equal(settings(), before);
  assert.ok(!existsSync(box.path('data/node.sock')));
});

test("an entry's ca_file is trusted for that entry alone, in place of the system's", async (t) => {
  const box = new Sandbox(t);
  const [system, own] = [await certificate(box, 'system'), await certificate(box, 'own')];
  async function urlUnder(issuer, name) {
    const { tls } = await certificate(box, name, { subject, issuer });
    return (await remote(box, new ScriptedHttp().handler, tls)).url;
  }
  const [inside, outside] = [await urlUnder(own, 'inside'), await urlUnder(system, 'outside')];
  const trusting = { trusting: { url: inside, ca_file: own.file }, usual: { url: outside } };
  const node = await box.serve(trusting, { env: { SSL_CERT_FILE: system.file } });
  const client = await connect(box);
  for (const name of Object.keys(trusting))
    assert.equal(await client.text(`${name}__echo`, { text: 'ahoy' }), 'ahoy');

  // These come while verified connections to the same origins are idle.
  for (const [name, entry] of Object.entries({
    without: { url: inside },
    replaced: { url: outside, ca_file: own.file },
    junk: { url: outside, ca_file: box.write('junk.pem', 'junk') },
  })) {
    await node.http('POST', '/api/servers', { body: { name, entry } });
    const { state, error } = await node.probed(name);
    assert.equal(state, 'failed', name);
    assert.match(error.message, /certificate|ca_file|authorit/, name);
  }
});
