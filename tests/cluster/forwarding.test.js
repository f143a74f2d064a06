// What lives on one node, as it is reached through the others, and when that node has gone.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { failureOf } from '../e2e/support/clients.js';
import { modernVersion } from '../e2e/support/node.js';
import { isAlive } from '../e2e/support/processes.js';
import { Scripted } from '../e2e/support/servers.js';
import { Session, tokenFor } from '../e2e/support/team.js';
import { until } from '../e2e/support/wait.js';
import { answers, interactive } from '../matrix/support/clients.js';
import { PlainClient } from '../matrix/support/plain-client.js';
import { Server } from '../matrix/support/servers.js';
import { Cluster } from './support/cluster.js';

/** The same session, with its requests sent to another node. */
const through = ({ node }, session, changes) =>
  Object.assign(new Session(), session, { node }, changes);

const ping = { jsonrpc: '2.0', id: 1, method: 'ping' };
const modernClient = (member, token) =>
  new PlainClient().open(member, { revision: modernVersion, capabilities: interactive, token });

/** Leaves a call parked at this client's node, and gives the parameters of its retry. */
async function park(client) {
  const params = { name: 'asker__ask', arguments: { kinds: ['form'] } };
  const { inputRequests, requestState } = await client.result('tools/call', params);
  const [question] = Object.keys(inputRequests);
  return { ...params, requestState, inputResponses: { [question]: answers.form } };
}

test('sessions and parked calls', async (t) => {
  const cluster = await Cluster.form(t);
  const { box, members } = cluster;
  const [a, b, c] = members;
  const own = new Scripted(box, 'own', { tools: ['whoami', 'notify'] });
  const common = new Scripted(box, 'common', { tools: ['whoami', 'hold'] });
  const asker = await new Server().open(box, { era: 'legacy', over: 'stdio', name: 'asker' });
  await cluster.import({
    own: { ...own.entry, isolation: 'session' },
    common: { ...common.entry, isolation: 'shared' },
    asker: asker.entry,
  });
  const [token, otherToken] = [await a.createToken('cook'), await tokenFor(a.node, 'default')];
  for (const member of members) await member.answersWith(200, otherToken);
  const pidIn = async (session) =>
    JSON.parse((await session.result('tools/call', { name: 'own__whoami' })).content[0].text).pid;

  await t.test("a legacy session's requests reach its one child through every node", async () => {
    const sessions = [await Session.open(a.node, token), await Session.open(b.node, token)];
    const pids = [];
    for (const session of sessions)
      pids.push(new Set(await Promise.all(members.map((one) => pidIn(through(one, session))))));
    assert.deepEqual([pids[0].size, pids[1].size], [1, 1]);
    assert.notDeepEqual(pids[0], pids[1]);
  });

  await t.test('its stream and its DELETE work through other nodes', async () => {
    const session = await Session.open(a.node, token);
    const stream = await through(b, session).stream();
    const pid = await pidIn(through(c, session));
    const notice = { method: 'notifications/message', params: { level: 'error', data: 'ahoy' } };
    await through(c, session).result('logging/setLevel', { level: 'error' });
    await c.register('news', asker.entry);
    await until('the stream tells of the new server', () =>
      stream.events.some(({ method }) => method === 'notifications/tools/list_changed'),
    );
    const call = { name: 'own__notify', arguments: notice };
    const { text } = await through(c, session).post({
      ...ping,
      method: 'tools/call',
      params: call,
    });
    await until('the log message arrives', () => (text + JSON.stringify(stream)).includes('ahoy'));

    const ended = await c.node.http('DELETE', '/mcp', { token, headers: session.headers });
    assert.ok(ended.status < 300, ended.text);
    await until('the stream and the child end', () => stream.hasEnded && !isAlive(pid));
    for (const member of members)
      assert.equal((await through(member, session).post(ping)).status, 404);
  });

  await t.test("forwarding lends nobody another's session", async () => {
    const session = await Session.open(a.node, token);
    const statusWith = async (member, token) =>
      (await through(member, session, { token }).post(ping)).status;
    for (const member of members) {
      const statuses = [otherToken, null, 'guessed', token].map((one) => statusWith(member, one));
      assert.deepEqual(await Promise.all(statuses), [404, 401, 401, 200], member.name);
    }
  });

  await t.test('a parked call is retried at another node, once and by its own caller', async () => {
    const [atA, atB, atC] = await Promise.all(members.map((one) => modernClient(one, token)));
    const before = asker.calls('ask').length;
    const retry = await park(atA);
    const stranger = await modernClient(b, otherToken);
    assert.equal((await stranger.ask('tools/call', retry)).error?.code, -32602);
    const { content } = await atB.result('tools/call', retry);
    assert.deepEqual(JSON.parse(content[0].text), [answers.form]);
    assert.equal((await atC.ask('tools/call', retry)).error?.code, -32602);
    assert.equal(asker.calls('ask').length, before + 1);
  });

  await t.test('the routes and headers of members are refused to all others', async () => {
    const session = await Session.open(a.node, token);
    const forged = { 'fleetgate-member': Buffer.alloc(40).toString('base64') };
    const body = { server: 'common', scope: '', principal: 'cook', reference: 'any' };
    const starts = common.count('start');
    for (const path of ['/cluster/probe', '/cluster/reference', '/cluster/child/1'])
      for (const options of [{}, { token: null }, { headers: forged }]) {
        const { status, json } = await a.node.http('POST', path, { body, ...options });
        assert.deepEqual([status, json.code], [421, 'authorization-denied'], path);
      }
    assert.equal(common.count('start'), starts);
    for (const member of [a, b]) {
      const headers = { ...session.headers, ...forged };
      assert.equal((await through(member, session, { headers }).post(ping)).status, 421);
    }
  });

  await t.test(
    'a node that wakes from a pause sends nothing to a child that has moved',
    async () => {
      const sleeper = new Scripted(box, 'sleeper');
      await cluster.import({ sleeper: { ...sleeper.entry, isolation: 'shared' } }, { at: c });
      await c.pidOf('sleeper');
      await cluster.showsPlaces('sleeper', { c: 1 });
      await c.pidOf('sleeper');
      const calls = sleeper.count('call whoami');
      c.node.program.child.kill('SIGSTOP');
      const waiting = c.call('sleeper__whoami');
      await until(
        'its lease ends',
        async () => !(await b.node.fleet()).cluster.members.includes('c'),
      );
      const pid = await b.pidOf('sleeper');
      c.node.program.child.kill('SIGCONT');
      const result = await waiting;
      if (!result.isError) assert.equal(JSON.parse(result.content[0].text).pid, pid);
      await cluster.settle();
      assert.equal(sleeper.count('call whoami'), calls + (result.isError ? 1 : 2));
      assert.equal(await c.pidOf('sleeper'), pid);
    },
  );

  await t.test('when their node is killed', async (t) => {
    const pid = await a.pidOf('common');
    const session = await Session.open(a.node, token);
    const stream = await through(b, session).stream();
    const retry = await park(await modernClient(a, token));
    const hold = { name: 'common__hold', arguments: { file: box.path('never') } };
    const tunnelled = c.call(hold.name, hold.arguments);
    const relayed = through(b, session)
      .ask('tools/call', hold)
      .catch((error) => error);
    await common.sees('call hold', 2);
    await a.node.kill();

    await t.test('open calls fail as perhaps delivered, and streams end', async () => {
      const { code, delivered, retryable } = failureOf(await tunnelled);
      assert.deepEqual([code, delivered, retryable], ['child-unavailable', true, false]);
      // Once a stream has begun, only its end can tell.
      const outcome = await relayed;
      assert.ok(outcome.code === 'ECONNRESET' || outcome.error.data.delivered, outcome);
      await until('the stream ends', () => stream.hasEnded);
    });

    const expectSignalsToStartAgain = async () => {
      for (const member of [b, c]) {
        assert.equal((await through(member, session).post(ping)).status, 404);
        const { error } = await (await modernClient(member, token)).ask('tools/call', retry);
        assert.equal(error?.code, -32602);
        assert.match(error.message, /expired/);
      }
    };
    await t.test('a session gets 404, and a parked call has expired', expectSignalsToStartAgain);

    await t.test('calls are retryable until its child starts on another node', async () => {
      await until('the child starts again', async () => {
        const result = await b.call('common__whoami');
        if (!result.isError) return true;
        const { code, delivered, retryable } = failureOf(result);
        assert.deepEqual([code, delivered, retryable], ['child-unavailable', false, true]);
        return false;
      });
      assert.notEqual(await b.pidOf('common'), pid);
      assert.equal(await c.pidOf('common'), await b.pidOf('common'));
      assert.equal(common.count('call hold'), 2);
      await cluster.showsPlaces('common', { b: 1 });
      assert.deepEqual((await b.node.fleet()).cluster.members, ['b', 'c']);
    });

    await t.test('the signals stay when its lease has ended, and when it is back', async () => {
      await expectSignalsToStartAgain();
      await a.up();
      await cluster.settle();
      await expectSignalsToStartAgain();
      assert.equal(await a.pidOf('common'), await b.pidOf('common'));
    });
  });
});
