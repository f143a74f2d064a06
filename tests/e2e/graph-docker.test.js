import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Specification } from './support/engine-specification.js';
import { Engine } from './support/engine.js';
import { byId, idsOf, serveGraph } from './support/graph.js';
import { Listener } from './support/listener.js';
import { Sandbox } from './support/sandbox.js';
import { scripted } from './support/servers.js';
import { until } from './support/wait.js';

const [early, recent] = ['1.41', '1.52'];
const specifications = { [early]: Specification.find(early), [recent]: Specification.find(recent) };

const composed = (project, service, dependsOn) => ({
  'com.docker.compose.project': project,
  'com.docker.compose.service': service,
  ...(dependsOn !== undefined && { 'com.docker.compose.depends_on': dependsOn }),
});

/** A recent engine's exchange without what 1.52 brought, which leaves an early engine's. */
function withoutNews({ url, bodies, ...exchange }) {
  const text = JSON.stringify(bodies, (key, value) => (key === 'Health' ? undefined : value));
  const earlyUrl = url.replace(`/v${recent}/`, `/v${early}/`);
  return { ...exchange, url: earlyUrl, type: 'application/json', bodies: JSON.parse(text) };
}

function checkExchanges(t, { version, exchanges }) {
  assert.deepEqual(
    exchanges.filter(({ method, status }) => method !== 'GET' || status !== 200),
    [],
  );
  if (specifications[version])
    for (const exchange of exchanges) specifications[version].check(exchange);
  else if (specifications[early]) {
    for (const exchange of exchanges) specifications[early].check(withoutNews(exchange));
    t.diagnostic(`what is new in ${version} is checked only if DOCKER_API_SPECS has its file`);
  } else t.skip("install Debian's docker-doc, or set DOCKER_API_SPECS");
}

describe('Docker', { concurrency: true }, () => {
  for (const version of [early, recent])
    test(`an engine with API ${version}`, { concurrency: 1 }, async (t) => {
      const box = new Sandbox(t);
      const { port } = await Listener.open(box);
      const needs = [
        'db:service_healthy:true',
        'cache:service_started',
        'queue',
        'migrate:service_completed_successfully:false',
      ];
      const engine = await new Engine(box, version, {
        'shop-web-1': { labels: composed('shop', 'web', needs.join(',')) },
        'shop-db-1': { labels: composed('shop', 'db', ''), health: 'healthy', port },
        'shop-cache-1': { labels: composed('shop', 'cache'), health: 'unhealthy' },
        'shop-queue-1': { labels: composed('shop', 'queue'), health: 'starting' },
        'shop-queue-2': { labels: composed('shop', 'queue'), state: 'restarting' },
        'shop-migrate-1': { labels: composed('shop', 'migrate'), state: 'exited' },
        'blog-db-1': { labels: composed('blog', 'db'), state: 'paused', health: 'healthy' },
        loner: { state: 'created' },
      }).start();
      const env = { DATABASE_URL: `postgres://localhost:${port}/shop` };
      const graph = await serveGraph(box, {
        mcpServers: { sql: { ...scripted(box, 'sql', { tools: ['query'] }), env } },
        services: { docker: engine.entry },
      });
      const followed = () => until('the node follows events', () => engine.isFollowed);
      await graph.shows({ 'service:docker': 'healthy', 'service:loner': 'down' });
      await followed();

      await t.test("gives each container's health by its state and its own check", async () => {
        const answer = await graph.all({ type: 'service' });
        assert.deepEqual(byId(answer, 'health'), {
          'service:docker': 'healthy',
          'service:shop-web-1': 'healthy',
          'service:shop-db-1': 'healthy',
          'service:shop-cache-1': 'degraded',
          'service:shop-queue-1': 'degraded',
          'service:shop-queue-2': 'down',
          'service:shop-migrate-1': 'down',
          'service:blog-db-1': 'down',
          'service:loner': 'down',
        });
        assert.deepEqual(answer.missing, []);
      });

      await t.test('gives Compose dependencies of each form, within their project', async () => {
        assert.deepEqual(await graph.below('service:shop-web-1'), [
          'service:docker',
          'service:shop-cache-1',
          'service:shop-db-1',
          'service:shop-queue-1',
          'service:shop-queue-2',
        ]);
        for (const name of ['shop-db-1', 'shop-cache-1', 'loner'])
          assert.deepEqual(await graph.below(`service:${name}`), ['service:docker']);
      });

      await t.test('makes a guessed port the container that publishes it', async () => {
        assert.deepEqual(await graph.below('instance:sql'), ['service:shop-db-1']);
        assert.deepEqual((await graph.blastRadius('docker')).tools, ['sql__query']);
      });

      await t.test('is followed as containers come, sicken and go', async () => {
        engine.change('late', { health: 'healthy' }, 'start');
        await graph.shows({ 'service:late': 'healthy' });
        engine.change('late', { health: 'unhealthy' }, 'health_status: unhealthy');
        await graph.shows({ 'service:late': 'degraded' });
        engine.change('late', {}, 'destroy');
        await graph.shows({ 'service:late': 'unknown' });
      });

      await t.test(
        'keeps the guess on a container that has stopped and lists no port',
        async () => {
          engine.change('shop-db-1', { state: 'exited' }, 'die');
          const answer = await graph.shows({ 'service:shop-db-1': 'down' });
          assert.deepEqual(await graph.below('instance:sql'), ['service:shop-db-1']);
          assert.ok(!idsOf(answer).includes(`service:localhost:${port}`));
        },
      );

      await t.test('is listed and followed again when its stream ends', async () => {
        engine.endStreams();
        engine.change('shop-db-1', { state: 'running' }, 'start');
        await graph.shows({ 'service:shop-db-1': 'healthy' });
        await followed();
        engine.change('loner', { state: 'running' }, 'start');
        await graph.shows({ 'service:loner': 'healthy' });
      });

      await t.test('is missing while it is away, and its containers unknown', async () => {
        engine.stop();
        await graph.shows({ 'service:docker': 'down', 'service:shop-web-1': 'unknown' });
        for (const { missing } of [await graph.all(), await graph.neighbors('sql__query')]) {
          assert.equal(missing.length, 1);
          assert.match(missing[0].source, /docker/);
          assert.ok(missing[0].cause);
        }
        assert.deepEqual(await graph.below('instance:sql'), ['service:shop-db-1']);
      });

      await t.test('shows what has changed when it returns', async () => {
        engine.change('shop-web-1', { state: 'exited' }, 'die');
        await engine.start();
        const { missing } = await graph.shows({
          'service:docker': 'healthy',
          'service:shop-web-1': 'down',
          'service:shop-db-1': 'healthy',
        });
        assert.deepEqual(missing, []);
      });

      await t.test('is only read, and both sides keep to the specification', (t) =>
        checkExchanges(t, engine),
      );
    });

  const skip = !specifications[early] && 'there is no specification here';
  test('the check against the specification refuses what departs from it', { skip }, () => {
    const sound = { method: 'GET', status: 200, type: 'application/json', bodies: [] };
    const [list, events] = ['containers/json', 'events'].map((path) => `/v${early}/${path}`);
    for (const [departure, complaint] of [
      [{ url: '/v1.40/events' }, /v1\.40/],
      [{ url: `/v${early}/containers` }, /there is no GET/],
      [{ url: `${list}?every=true` }, /no parameter/],
      [{ url: `${events}?filters={"kind":["container"]}` }, /no filter/],
      [{ url: `${events}?filters={"event":["exit"]}` }, /no container reports/],
      [{ url: list, bodies: [[{ Health: {} }]] }, /additional/],
      [{ url: list, bodies: [[{ Ports: [{ Type: 'tcp' }] }]] }, /PrivatePort/],
    ])
      assert.throws(() => specifications[early].check({ ...sound, ...departure }), complaint);
  });
});
