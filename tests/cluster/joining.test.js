import assert from 'node:assert/strict';
import { test } from 'node:test';
import { certificate } from '../e2e/support/certificates.js';
import { failureOf } from '../e2e/support/clients.js';
import { scripted } from '../e2e/support/servers.js';
import { Session } from '../e2e/support/team.js';
import { until } from '../e2e/support/wait.js';
import { Cluster } from './support/cluster.js';
import { defaultPrefix } from './support/etcd.js';

test('joining a cluster', async (t) => {
  const cluster = await Cluster.form(t, { names: ['a'] });
  const { box, etcd } = cluster;
  const [a] = cluster.members;
  const membersAt = async ({ node }) => (await node.fleet()).cluster.members;
  await cluster.import({ common: { ...scripted(box, 'common'), isolation: 'shared' } });
  const pid = await a.pidOf('common');

  await t.test("a node with a running one's name is refused, and takes nothing", async () => {
    const twin = await cluster.prepare('a');
    assert.match(await twin.refusal(), /--node-name/);
    const b = await cluster.join('b');
    assert.deepEqual([await membersAt(b), await b.pidOf('common')], [['a', 'b'], pid]);
  });

  await t.test("a node without the cluster's key is told how to make one", async () => {
    const keyless = await cluster.prepare('keyless');
    delete keyless.env.FLEETGATE_SECRET_KEY_FILE;
    assert.match(await keyless.refusal(), /FLEETGATE_SECRET_KEY_FILE/);
  });

  await t.test('a new node that cannot reach etcd has nothing to serve, and says why', async () => {
    const lonely = await cluster.prepare('lonely');
    lonely.wire.cut();
    assert.match(await lonely.refusal(), /cannot reach etcd/);
  });

  await t.test('nodes of one machine that are given no name get one each', async () => {
    const nameless = await Promise.all(['x', 'y'].map((name) => cluster.prepare(name)));
    for (const { args } of nameless) args.splice(args.indexOf('--node-name'), 2);
    await Promise.all(nameless.map((member) => member.up()));
    await until('both are members', async () => (await membersAt(a)).length === 4);
    for (const member of nameless) await member.stop();
  });

  await t.test("a node that has left has an owner's token until its key is deleted", async () => {
    const b = cluster.members.at(-1);
    await b.stop();
    await until('it has left', async () => (await membersAt(a)).length === 1);
    assert.equal(await a.statusFor(b.node.token), 200);
    await etcd.delete(`${defaultPrefix}live/owners/b`);
    await a.answersWith(401, b.node.token);
  });
});

test('nodes that serve HTTPS', async (t) => {
  const cluster = await Cluster.form(t, { names: [] });
  const { box } = cluster;
  const issuer = await certificate(box, 'authority');
  const own = await certificate(box, 'node', { subject: 'IP:127.0.0.1', issuer });
  cluster.args = ['--tls-cert', own.file, '--tls-key', own.keyFile];
  cluster.ca = issuer.tls.cert;
  const a = await cluster.join('a', '--node-ca-file', issuer.file);
  const b = await cluster.join('b', '--node-ca-file', issuer.file);
  await cluster.import({ tied: { ...scripted(box, 'tied'), node: 'b' } });
  const pid = await b.pidOf('tied');
  const session = await Session.open(b.node);
  const pingAt = ({ node }) =>
    Object.assign(new Session(), session, { node }).post({ jsonrpc: '2.0', id: 1, method: 'ping' });

  await t.test("reach one another's children and sessions", async () => {
    assert.match(b.node.origin, /^https:/);
    assert.deepEqual([await a.pidOf('tied'), (await pingAt(a)).status], [pid, 200]);
  });

  await t.test('send nothing to a node whose certificate they cannot verify', async () => {
    const wary = await cluster.join('wary');
    const { delivered, message } = failureOf(await wary.call('tied__whoami'));
    assert.equal(delivered, false);
    assert.match(message, /certificate/);
    assert.equal((await pingAt(wary)).status, 404);
  });
});
