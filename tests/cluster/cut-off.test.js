// A node that cannot reach etcd, while its clients and the other nodes still reach it.
import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { describe, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { ScriptedHttp } from '../e2e/servers/scripted-http.js';
import { sdkHandler } from '../e2e/servers/sdk.js';
import { connect, expectNotices, failureOf } from '../e2e/support/clients.js';
import { isAlive } from '../e2e/support/processes.js';
import { remote, Scripted, scripted } from '../e2e/support/servers.js';
import { until } from '../e2e/support/wait.js';
import { Cluster } from './support/cluster.js';
import { defaultPrefix } from './support/etcd.js';

const lossAt = ({ name, node }) =>
  until(`${name} misses etcd`, async () => (await node.fleet()).cluster.error);
const readinessOf = async ({ node }) => (await node.http('GET', '/readyz')).status;
const listOf = async ({ node }) => (await node.mcp('tools/list')).text;

async function formPair(t, args = []) {
  const cluster = await Cluster.form(t, { names: ['a', 'b'], args: ['--tools', 'all', ...args] });
  const { url } = await remote(cluster.box, sdkHandler('modern'));
  await cluster.import({ modern: { url } });
  const [a, b] = cluster.members;
  const token = await a.createToken('cook');
  await b.answersWith(200, token);
  return { cluster, box: cluster.box, a, b, url, token };
}

describe('a node that is cut off from etcd', { concurrency: true }, () => {
  test('serves on, and comes back', async (t) => {
    const { cluster, box, a, b, url, token } = await formPair(t);
    // It ignores SIGTERM, and so takes as long to stop as any child can.
    const common = new Scripted(box, 'common', { stubborn: true });
    await cluster.import(
      {
        common: { ...common.entry, isolation: 'shared' },
        tied: { ...scripted(box, 'tied'), node: 'b' },
        own: { ...scripted(box, 'own'), isolation: 'session' },
        doomed: { url },
      },
      { at: b },
    );
    const session = await (await connect(b, { token })).listen();
    const lasting = async () => [await b.pidOf('tied'), (await session.json('own__whoami')).pid];
    const [commonPid, lastingPids] = [await b.pidOf('common'), await lasting()];
    assert.equal(await a.pidOf('common'), commonPid);
    await cluster.showsPlaces('common', { b: 1 });
    await cluster.settle();
    const [stamp, list, starts] = [await b.node.stamp(), await listOf(b), common.count('start')];
    b.wire.cut();

    const takeover = until('the shared child runs on the other node', async () => {
      const answer = await a.call('common__whoami');
      return !answer.isError && JSON.parse(answer.content[0].text).pid !== commonPid;
    });
    const overlap = common.sees('start', starts + 1).then(() => isAlive(commonPid));

    await t.test('it refuses changes and refreshes with store-unavailable', async () => {
      const answers = await Promise.all([
        b.register('unmade', { url }),
        b.node.http('DELETE', '/api/servers/modern'),
        b.node.http('POST', '/api/tokens', { body: { name: 'unmade' } }),
      ]);
      for (const { status, json } of answers)
        assert.deepEqual([status, json.code], [503, 'store-unavailable']);
      const { stdout, stderr } = await b.run(['refresh', 'modern'], { status: 1 });
      assert.match(stdout + stderr, /store-unavailable/);
    });

    await t.test('its shared child has ended before another node starts one', async () => {
      await takeover;
      assert.equal(await overlap, false);
      const { code, delivered } = failureOf(await b.call('common__whoami'));
      assert.match(code, /^(store|child)-unavailable$/);
      assert.deepEqual([delivered, common.count('start')], [false, starts + 1]);
    });

    await t.test('it says so in its answers, its log, servers and doctor', async () => {
      assert.equal((await lossAt(b)).code, 'store-unavailable');
      const words = /serves its last verified generation/;
      assert.match(b.node.program.stderr, words);
      assert.match((await b.run(['servers'])).stdout, words);
      assert.match((await b.start(['doctor']).ended()).stdout, words);
      assert.equal((await a.node.fleet()).cluster.error, null);
    });

    await t.test('it serves its last generation, and children that none can take', async () => {
      await a.run(['remove', 'doomed']);
      assert.deepEqual([await b.node.stamp(), await listOf(b)], [stamp, list]);
      assert.equal(await b.text('doomed__echo', { text: 'ahoy' }, { token }), 'ahoy');
      assert.deepEqual([await lasting(), await readinessOf(b)], [lastingPids, 200]);
    });

    await t.test('it catches up, tells its clients, and takes changes again', async () => {
      await expectNotices([session], ['tools'], () => b.wire.mend());
      await cluster.settle();
      assert.deepEqual(await b.serverIds(), ['common', 'modern', 'own', 'tied']);
      assert.deepEqual(
        [await b.node.stamp(), await listOf(b)],
        [await a.node.stamp(), await listOf(a)],
      );
      assert.equal(await b.pidOf('common'), await a.pidOf('common'));
      assert.equal(await a.pidOf('tied'), lastingPids[0]);
      await cluster.showsPlaces('tied', { b: 1 });
      assert.equal((await b.register('made', { url })).status, 201);
    });
  });

  test('trusts tokens for a bounded time, and then hears which were revoked', async (t) => {
    const { cluster, a, b, token } = await formPair(t, ['--token-trust', '5']);
    const kept = await a.createToken('mate');
    await b.answersWith(200, kept);
    const headers = await b.node.openSession(token);
    const stream = await b.node.follow('/mcp', { token, headers });
    b.wire.cut();
    await a.run(['token', 'revoke', 'cook']);
    await b.answersWith(503, token);
    const { json } = await b.node.http('GET', '/api/me', { token: kept });
    assert.equal(json.code, 'store-unavailable');
    const statuses = () =>
      Promise.all([token, kept, a.node.token, b.node.token].map((one) => b.statusFor(one)));
    assert.deepEqual([await statuses(), await readinessOf(b)], [[503, 503, 503, 200], 503]);
    await until("the revoked token's stream ends", () => stream.hasEnded);

    b.wire.mend();
    await until('it knows again', async () => {
      const status = await b.statusFor(token);
      assert.notEqual(status, 200);
      return status === 401;
    });
    await cluster.settle();
    assert.deepEqual([await statuses(), await readinessOf(b)], [[401, 200, 200, 200], 200]);
  });

  test('catches up across a compaction and a new epoch, and after a restart', async (t) => {
    const { cluster, box, a, b, url, token } = await formPair(t);
    const epochs = async () => {
      const keys = Object.keys(await cluster.etcd.entries(`${defaultPrefix}packs/`));
      return [...new Set(keys.map((key) => Number(key.split('/').at(-3))))];
    };
    const far = await remote(box, new ScriptedHttp().handler);
    await cluster.import({ doomed: { url } });
    const [epoch] = await epochs();
    b.wire.cut();
    await a.run(['remove', 'doomed']);
    let lastToken;
    for (let count = 0; count < 70; count++) {
      const body = { name: `token-${count}` };
      lastToken = (await a.node.http('POST', '/api/tokens', { body })).json.token;
    }
    await a.run(['add', 'late', far.url]);
    await cluster.etcd.compact();
    assert.deepEqual(await epochs(), [epoch + 1]);
    assert.deepEqual(await b.serverIds(), ['doomed', 'modern']);
    b.wire.mend();
    await cluster.settle();
    assert.deepEqual(
      [await b.node.stamp(), await listOf(b)],
      [await a.node.stamp(), await listOf(a)],
    );
    assert.deepEqual(await b.serverIds(), ['late', 'modern']);
    await b.answersWith(200, lastToken);

    const [stamp, list] = [await b.node.stamp(), await listOf(b)];
    await b.node.kill();
    b.wire.cut();
    await a.run(['remove', 'late']);
    await b.up();
    assert.equal((await lossAt(b)).code, 'store-unavailable');
    assert.deepEqual([await b.node.stamp(), await listOf(b)], [stamp, list]);
    assert.equal(await b.text('modern__echo', { text: 'ahoy' }), 'ahoy');
    assert.deepEqual([await b.statusFor(token), await readinessOf(b)], [503, 503]);
    b.wire.mend();
    await cluster.settle();
    assert.deepEqual(await b.serverIds(), ['modern']);
    await b.answersWith(200, token);
  });

  test('does not go back with an etcd that has lost its last commit', async (t) => {
    const { cluster, a, b, token } = await formPair(t);
    const head = `${defaultPrefix}live/head`;
    const earlier = (await cluster.etcd.entries(head))[head];
    await a.run(['token', 'revoke', 'cook']);
    await b.answersWith(401, token);
    await cluster.etcd.put(head, earlier);
    assert.match((await lossAt(b)).message, /etcd has lost data/);
    assert.equal(await b.statusFor(token), 401);

    const newcomer = await (await cluster.prepare('new')).up();
    for (const name of ['one', 'two']) await newcomer.createToken(name);
    await b.stop();
    assert.match(await b.refusal(), /etcd has lost data/);
  });

  test('stops when it finds that another has taken its name meanwhile', async (t) => {
    const { cluster, box, a, b } = await formPair(t);
    await b.stop();
    const twin = await (await cluster.prepare('b')).up();
    await cluster.import(
      { common: { ...scripted(box, 'common'), isolation: 'shared' } },
      { at: twin },
    );
    const pid = await twin.pidOf('common');
    b.wire.cut();
    await b.up();
    b.wire.mend();
    assert.match((await b.node.program.ended()).stderr, /another node of the cluster is called b/);
    assert.deepEqual([await a.pidOf('common'), await twin.pidOf('common')], [pid, pid]);
  });

  test('removes no server whose lease was renewed while it was briefly deaf', async (t) => {
    const { cluster, a, b, url } = await formPair(t);
    const renew = () =>
      a.node.http('PUT', '/api/registrations/leased', { body: { url, lease_s: 3 } });
    await renew();
    await cluster.settle();
    const before = await a.node.stamp();
    b.wire.cut();
    for (let second = 0; second < 8; second++) {
      if (second === 4) b.wire.mend();
      await Promise.all([renew(), pause(1000)]);
    }
    assert.deepEqual(await a.node.stamp(), before);
  });

  test('says so when etcd is full, and takes changes once it has room', async (t) => {
    const { cluster, box, a, b } = await formPair(t);
    await cluster.import({ local: scripted(box, 'local') });
    await cluster.etcd.setFull(true);
    assert.equal(failureOf(await b.call('local__whoami')).code, 'store-unavailable');
    assert.match((await lossAt(b)).message, /space exceeded/);
    await a.node.kill();
    await a.up();
    assert.equal(await a.text('modern__echo', { text: 'ahoy' }), 'ahoy');
    await cluster.etcd.setFull(false);
    await cluster.settle();
    assert.equal(await a.pidOf('local'), await b.pidOf('local'));
  });

  test("keeps its mirror when etcd's data is lost, and that serves as a store", async (t) => {
    const { cluster, b, token } = await formPair(t);
    const [stamp, list] = [await b.node.stamp(), await listOf(b)];
    await cluster.etcd.delete(defaultPrefix);
    assert.match((await lossAt(b)).message, /mirror/);
    assert.deepEqual([await b.node.stamp(), await listOf(b)], [stamp, list]);
    // A new node begins another catalog there.
    const newcomer = await (await cluster.prepare('new')).up();
    for (let count = 0; count < stamp.generation + 1; count++)
      await newcomer.createToken(`t${count}`);
    await b.stop();
    assert.match(await b.refusal(), /mirror/);

    renameSync(b.path('data/mirror'), b.path('data/store'));
    await b.listen(['--tools', 'all']);
    assert.deepEqual([await b.node.stamp(), await listOf(b)], [stamp, list]);
    assert.equal(await b.text('modern__echo', { text: 'ahoy' }, { token }), 'ahoy');
  });
});
