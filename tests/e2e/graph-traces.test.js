import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { connect } from './support/clients.js';
import { Engine } from './support/engine.js';
import { Graph, moment, serveGraph } from './support/graph.js';
import { signal } from './support/processes.js';
import { Recording } from './support/recording.js';
import { Sandbox } from './support/sandbox.js';
import { remote, scripted } from './support/servers.js';
import { tokenFor } from './support/team.js';
import { until } from './support/wait.js';

describe('a trace of a graph that changes and is queried', { concurrency: true }, () => {
  for (const payloads of [false, true])
    test(`replays ${payloads ? 'with' : 'without'} payloads, and holds no secret`, async (t) => {
      const box = new Sandbox(t);
      const site = await remote(box, (_, response) => response.end());
      const engine = await new Engine(box, '1.52', { web: {} }).start();
      const server = (name) => ({
        ...scripted(box, name),
        env: { DB: `postgres://me:hush-0451@${name}.invalid:5433/db` },
      });
      const checked = (name) => ({ url: `${site.url}/${name}?key=hush-0451`, check: true });
      const graph = await serveGraph(box, {
        mcpServers: { a: { ...server('a'), binds: ['site'] } },
        services: { site: checked('site'), docker: engine.entry },
        profiles: { guest: { role: 'viewer', allow: ['a'] } },
      });
      const viewer = new Graph(graph.node, await tokenFor(graph.node, 'guest'));
      const streams = [await graph.follow()];
      await until('the node follows events', () => engine.isFollowed);

      const recording = await Recording.start(box, { payloads });
      streams.push(await viewer.follow());
      const from = await moment();
      const more = { mcpServers: { b: server('b') }, devices: { bell: checked('bell') } };
      await box.run(['import', box.write('more.json', more)]);
      engine.change('web', { state: 'exited' }, 'die');
      const services = { mail: { health: 'healthy', url: `${site.url}/hush-0451` }, spool: {} };
      await graph.push('office', { services, binds: { a: ['spool'] }, ttl_s: 1 });
      signal((await (await connect(box)).json('a__whoami')).pid, 'SIGKILL');
      for (const stream of streams)
        await until('the child is down', () => stream.healthsOf('instance:a').includes('down'));
      await graph.shows({ 'service:web': 'down', 'device:bell': 'healthy' });
      await graph.until('the region is away', ({ missing }) => missing.length);
      for (const asker of [graph, viewer]) {
        await asker.pages('/graph', { limit: 3 });
        await asker.neighbors('a__echo', { depth: 2 });
        await asker.path('agent:guest', 'spool');
        await asker.blastRadius('site', { at: from });
        await asker.diff({ from });
        await asker.ask('/graph/nodes/nothing/neighbors');
        await (await asker.follow({ lastId: 'bogus' })).hears('snapshot');
      }
      await graph.withdraw('office');
      await box.run(['remove', 'b']);
      await graph.lacks('instance:b');
      await recording.stop();

      await recording.assertReplays();
      assert.match(recording.text, /service:spool/);
      assert.equal(recording.text.match(/.{0,200}hush-0451/)?.[0], undefined);
    });
});
