// What crosses from one node to another's child. All children run on the node c, and the clients
// come through a balancer that has only a and b.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { CallToolResultSchema, CreateTaskResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { bulkyEntry, resultBytes, sizes } from '../e2e/servers/bulky.js';
import { eras } from '../e2e/support/clients.js';
import { legacyVersion, modernVersion } from '../e2e/support/node.js';
import { scripted } from '../e2e/support/servers.js';
import { until } from '../e2e/support/wait.js';
import { answers, Client, interactive } from '../matrix/support/clients.js';
import { features } from '../matrix/support/features.js';
import { PlainClient } from '../matrix/support/plain-client.js';
import { Server } from '../matrix/support/servers.js';
import { Cluster } from './support/cluster.js';

const kinds = [
  { era: 'legacy', over: 'stdio' },
  { era: 'legacy', over: 'http' },
  { era: 'modern', over: 'stdio' },
];

test('across a hop', async (t) => {
  const cluster = await Cluster.form(t, { args: ['--tools', 'all'] });
  const { box } = cluster;
  const [a, b, c] = cluster.members;
  const front = await cluster.balance([a, b]);
  const root = box.directory('project');

  async function serve(kinds, label) {
    const open = (kind) =>
      new Server().open(box, { name: `${label}-${kind.era}-${kind.over}`, ...kind });
    const servers = await Promise.all(kinds.map(open));
    await cluster.import(Object.fromEntries(servers.map(({ name, entry }) => [name, entry])));
    return servers;
  }

  for (const era of eras)
    await t.test(`a ${era} client`, async (t) => {
      const servers = await serve(
        kinds.map((kind) => ({ ...kind, node: 'c' })),
        era,
      );
      const connect = (options) => new Client().open(front, { era, ...options });
      const clients = {
        client: await connect({ capabilities: interactive }),
        formOnly: await connect({ capabilities: { elicitation: { form: {} } } }),
        bare: await connect({}),
        rooted: await connect({ root }),
      };
      for (const server of servers)
        await t.test(`with ${server}`, async (t) => {
          for (const [name, check] of Object.entries(features))
            await t.test(name, () => check({ ...clients, root, server }));
        });
      assert.deepEqual(
        [a, b].map(({ node }) => node.serverProcesses),
        [[], []],
      );
    });

  const [old, recent, stateless] = await serve(
    [
      { ...kinds[0], node: 'c' },
      { ...kinds[2], node: 'c' },
      { era: 'modern', over: 'http' },
    ],
    'giver',
  );
  const token = await a.createToken('guest');
  await b.answersWith(200, token);

  for (const server of [old, stateless])
    await t.test(
      `a link from ${server} reads at another node, for its principal alone`,
      async () => {
        const [{ uri }] = (await a.call(server.named('link'))).content;
        const read = async (token) =>
          (await new Client().open(b, { era: 'modern', token })).read(uri);
        await assert.rejects(read(token), { code: -32602 });
        assert.deepEqual(await read(), { uri, text: `${server.name} read ${uri}` });
      },
    );

  for (const server of [recent, stateless])
    await t.test(`a task of ${server} is followed at other nodes`, async () => {
      const options = { era: 'modern', capabilities: interactive, tasks: true };
      const tasksAt = async (member, token) =>
        (await new Client().open(member, { ...options, token })).tasks;
      const [atA, atB, atC] = [await tasksAt(a), await tasksAt(b), await tasksAt(c)];
      const { taskId } = (await atA.callTool({ name: server.named('job') })).task;
      await assert.rejects((await tasksAt(b, token)).get(taskId), { code: -32602 });
      const reaches = (status) =>
        until(`the task is ${status}`, async () => (await atB.get(taskId)).status === status);
      await reaches('input_required');
      await atC.update(taskId, { question: answers.form });
      await reaches('completed');
      assert.equal((await atB.get(taskId)).result.content[0].text, 'finished Beagle');
    });

  await t.test('a legacy task outlives its session, and gives its result elsewhere', async () => {
    const [atA, atB] = await Promise.all(
      [a, b].map((at) => new Client().open(at, { era: 'legacy' })),
    );
    const params = { name: old.named('job'), arguments: {}, task: {} };
    const { task } = await atA.sdk.request(
      { method: 'tools/call', params },
      CreateTaskResultSchema,
    );
    await atA.sdk.transport.terminateSession();
    const { tasks } = atB.sdk.experimental;
    assert.equal((await tasks.getTask(task.taskId)).status, 'working');
    await c.text(old.named('finish'));
    const result = await tasks.getTaskResult(task.taskId, CallToolResultSchema);
    assert.equal(result.content[0].text, 'finished');
  });

  await cluster.import({
    exact: { ...scripted(box, 'exact', { tools: ['mirror', 'recite', 'echo'] }), node: 'c' },
    bulky: { ...bulkyEntry, node: 'c' },
  });

  await t.test('awkward bytes arrive as they were written, both ways', async () => {
    const awkward = String.raw`{"z":12345678901234567890123,"a":1.50,"e":-0E+0,"s":"\ud800\u0000\/é😀"}`;
    const headers = await a.node.openSession();
    const inSession = (name, members) => {
      const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}",${members}}}`;
      return b.node.http('POST', '/mcp', { headers, body });
    };
    const alone = (name, members) => b.node.mcp('tools/call', { name, members });
    for (const call of [inSession, alone]) {
      const { json } = await call('exact__mirror', `"arguments":${awkward}`);
      assert.ok(json.result.content[0].text.includes(awkward), JSON.stringify(json));
      const result = `{"content":[],"structuredContent":${awkward}}`;
      const { text } = await call('exact__recite', `"arguments":${JSON.stringify({ result })}`);
      assert.ok(text.includes(awkward), text);
    }
  });

  for (const revision of [legacyVersion, modernVersion])
    await t.test(`large messages of ${revision} arrive whole and in order`, async () => {
      const client = await new PlainClient().open(a, { revision });
      client.node = b.node;
      const text = randomBytes(6_000_000).toString('base64');
      const { content } = await client.call('exact__echo', { text });
      assert.ok(content[0].text === text);

      const params = { name: 'bulky__bulk', _meta: { progressToken: 1 } };
      const exchange = await client.start('tools/call', params);
      const { result } = await exchange.answer();
      assert.equal(result.content[0].text.length, resultBytes);
      const reports = exchange.messages.filter(({ method }) => method);
      assert.deepEqual(
        reports.map(({ params }) => params.message.length),
        sizes,
      );
    });
});
