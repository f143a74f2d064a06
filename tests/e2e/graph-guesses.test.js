import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { ScriptedHttp } from './servers/scripted-http.js';
import { connect } from './support/clients.js';
import { arrowOf, Graph, idsOf, moment, routeOf, serveGraph } from './support/graph.js';
import { Listener } from './support/listener.js';
import { repository, Sandbox } from './support/sandbox.js';
import { remote, scripted } from './support/servers.js';
import { storedFiles, tokenFor } from './support/team.js';
import { until } from './support/wait.js';

function local(box, name, { args = [], env }) {
  const entry = scripted(box, name);
  return { ...entry, args: [...entry.args, ...args], env };
}

describe('with no set-up', { concurrency: true }, () => {
  test('URLs, arguments and variables give hosts, each with its confidence', async (t) => {
    const box = new Sandbox(t);
    const far = await remote(box, new ScriptedHttp().handler);
    const graph = await serveGraph(box, {
      mcpServers: {
        far: { url: far.url },
        near: local(box, 'near', {
          args: ['https://api.tracker.example/v1', '--cache=redis://cache.invalid:6380/0', 'a.txt'],
          env: {
            WIKI_URL: 'http://wiki.invalid:8080/start',
            DB_HOST: 'db.invalid',
            DB_PORT: '5433',
            GREETING: 'hello.invalid',
          },
        }),
        other: local(box, 'other', { env: { TRACKER: 'https://api.tracker.example/v2' } }),
      },
    });
    const guesses = (await graph.all()).edges.filter(({ type }) => type === 'binds');
    assert.deepEqual(Object.fromEntries(guesses.map((edge) => [arrowOf(edge), edge.confidence])), {
      [`instance:far > service:localhost:${far.port}`]: 0.9,
      'instance:near > service:api.tracker.example': 0.6,
      'instance:near > service:cache.invalid:6380': 0.6,
      'instance:near > service:wiki.invalid:8080': 0.6,
      'instance:near > service:db.invalid:5433': 0.6,
      'instance:other > service:api.tracker.example': 0.6,
    });
    const { tools } = await graph.blastRadius('api.tracker.example');
    assert.deepEqual(tools.sort(), ['near__echo', 'near__whoami', 'other__echo', 'other__whoami']);

    await box.run(['remove', 'near']);
    await graph.lacks('service:db.invalid:5433');
    await graph.edge('instance:other', 'service:api.tracker.example');
  });

  test('a guess joins the one service at its address, and stays apart from two', async (t) => {
    const box = new Sandbox(t);
    const [one, two] = [await Listener.open(box), await Listener.open(box)];
    const env = { ONE: `postgres://localhost:${one.port}/a`, TWO: `http://${two.address}/b` };
    const graph = await serveGraph(box, {
      mcpServers: { sql: local(box, 'sql', { env }) },
      services: {
        db: { label: 'Orders', url: one.address },
        left: { url: `http://${two.address}/left` },
        right: { url: `http://${two.address}/right` },
      },
    });
    assert.deepEqual(await graph.below('instance:sql'), [
      'service:db',
      `service:localhost:${two.port}`,
    ]);
    assert.equal((await graph.has('service:db')).label, 'Orders');
    assert.equal(one.connections + two.connections, 0);
  });

  test('no secret is in an answer, on the stream or in the history', async (t) => {
    const box = new Sandbox(t);
    const far = await remote(box, new ScriptedHttp().handler);
    const at = `127.0.0.1:${far.port}`;
    const graph = await serveGraph(box);
    const stream = await graph.follow();
    const from = await moment();
    const file = box.write('secrets.json', {
      mcpServers: {
        far: { url: `${far.url}/hush-path?key=hush-query`, headers: { 'X-Key': 'hush-header' } },
        near: local(box, 'near', {
          args: [
            'postgres://hush-user:hush-password@plain.invalid/hush-database',
            '--db=mysql://hush-user:hush/slash@slash.invalid:3307/db',
            '--token=hush-option',
          ],
          env: {
            AT: 'amqp://hush-user:hush@hush.example@at.invalid:5673',
            BOTH: 'redis://:hush@hush.example/hush@both.invalid:6380',
            DIGITS: 'postgres://hush-user:1234/hush@digits.invalid:5433/db',
            MARKS: 'postgres://hush-user:hush?hush#hush@marks.invalid:5433/db',
            BARE: 'https://hush-token@bare.invalid',
            HOOK: 'https://hooks.invalid/hush-path?token=hush-query#hush-fragment',
            MAIL: 'https://mail.invalid/?login=me@hush.example',
            PROXY_HOST: 'hush-user:hush-password@proxy.invalid',
            DB_PASSWORD: 'hush.example:5432',
          },
        }),
      },
      services: {
        declared: {
          label: `at http://hush-user:hush-password@${at}/hush-path?key=hush-query, upstairs`,
          url: `http://hush-user:hush-password@${at}/hush-path`,
          check: `http://${at}/hush-path?key=hush-query`,
        },
        assistant: { url: `http://${at}`, discover: 'home-assistant', token: 'hush-token' },
      },
    });
    await box.run(['import', file]);
    const leaky = `amqp://hush-user:hush/pass@word@${at}/hush-path`;
    const body = { services: { pushed: { url: leaky } } };
    const refusal = await graph.node.http('PUT', '/graph/regions/cmdb', { body });
    assert.equal(refusal.status, 400);
    const url = 'amqp://hush-user:hush%2Fpass%40word@queue.invalid/hush-path';
    await graph.push('cmdb', { services: { pushed: { label: leaky, url, ref: leaky } } });
    await graph.until('all sources have spoken', (answer) => {
      const checked = answer.nodes.find(({ id }) => id === 'service:declared');
      const isChecked = checked && checked.health !== 'unknown';
      return isChecked && answer.missing.length && idsOf(answer).includes('service:pushed');
    });
    for (const host of ['plain.invalid:5432', 'hooks.invalid', 'bare.invalid', 'at.invalid:5673'])
      await graph.edge('instance:near', `service:${host}`);
    await until('the stream has it all', () => stream.nodes.has('service:pushed'));

    const texts = {
      refusal: refusal.text,
      graph: await graph.all(),
      past: await graph.all({ at: await moment() }),
      diff: await graph.diff({ from }),
      stream: stream.events,
    };
    for (const query of ['neighbors', 'blast-radius'])
      texts[query] = await graph.get(routeOf('near', query));
    for (const options of [[], ['--format', 'dot'], ['--format', 'mermaid']])
      texts[`graph ${options}`] = await box.run(['graph', ...options]);
    const history = await until('the history is written', () => {
      const files = Object.entries(storedFiles(box)).filter(([name]) => name.startsWith('graph/'));
      return files.some(([, text]) => text.includes('service:pushed')) && files;
    });
    for (const [where, text] of [...Object.entries(texts), ...history])
      assert.equal(JSON.stringify(text).match(/.{0,60}hush.{0,60}/)?.[0], undefined, where);
  });

  test("the peers of a server's grandchild", { concurrency: 1 }, async (t) => {
    const box = new Sandbox(t);
    const [stranger, known] = [await Listener.open(box), await Listener.open(box)];
    const ports = box.write('ports', `${stranger.port}\n${known.port}\n`);
    const { command, args } = scripted(box, 'a');
    const script = join(repository, 'tests/e2e/servers/dialling.sh');
    const graph = await serveGraph(box, {
      mcpServers: { a: { command: 'bash', args: [script, ports, command, ...args] } },
      services: { db: { url: `postgres://localhost:${known.port}` } },
      profiles: { guest: { role: 'viewer' } },
    });
    const stream = await graph.follow();
    await (await connect(box)).text('a__echo', { text: 'start' });
    const peer = `service:localhost:${stranger.port}`;

    await t.test('show as an address, or as the service that is declared there', async () => {
      assert.equal((await graph.edge('instance:a', peer)).type, 'binds');
      await graph.edge('instance:a', 'service:db');
      assert.deepEqual(await graph.below('instance:a'), ['service:db', peer]);
    });

    await t.test('begin at confidence 0.3, which grows as they are seen again', async () => {
      const confidences = () =>
        stream.events.flatMap(({ data }) =>
          data.edges.flatMap(({ to, confidence }) => (to === peer ? [confidence] : [])),
        );
      await until('the confidence grows', () => confidences().at(-1) > confidences()[0]);
      assert.equal(confidences()[0], 0.3);
      assert.ok(confidences().at(-1) <= 0.95);
    });

    await t.test('are for admins alone', async () => {
      const viewer = new Graph(graph.node, await tokenFor(graph.node, 'guest'));
      await viewer.has('instance:a');
      assert.deepEqual((await viewer.all({ type: 'service' })).nodes, []);
      assert.deepEqual(await viewer.below('instance:a'), []);
    });
  });
});
