import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { ScriptedHttp } from './servers/scripted-http.js';
import { byId, idsOf, serveGraph } from './support/graph.js';
import { Sandbox } from './support/sandbox.js';
import { remote, scripted } from './support/servers.js';
import { storedFiles } from './support/team.js';

describe('what sources say is joined', { concurrency: true }, () => {
  test('but services behind one proxy stay apart', async (t) => {
    const graph = await serveGraph(new Sandbox(t), {
      services: { wiki: { url: 'https://proxy.invalid/wiki' }, edge: { url: 'edge.invalid:443' } },
    });
    await graph.push('cmdb', {
      services: {
        payroll: { url: 'https://proxy.invalid/payroll', health: 'down' },
        crm: { url: 'https://edge.invalid' },
        shop: { url: 'https://edge.invalid' },
      },
    });
    assert.deepEqual(
      idsOf(await graph.all({ type: 'service' })),
      ['crm', 'edge', 'payroll', 'shop', 'wiki'].map((name) => `service:${name}`),
    );
  });

  test('and a server that speaks to a device breaks with it', async (t) => {
    const box = new Sandbox(t);
    const graph = await serveGraph(box, {
      mcpServers: { hue: { ...scripted(box, 'hue'), env: { HUE_URL: 'http://hue.invalid' } } },
      devices: { bridge: { url: 'http://hue.invalid' } },
    });
    await graph.edge('instance:hue', 'device:bridge');
    assert.equal(byId(await graph.blastRadius('bridge'), 'impact')['instance:hue'], 'broken');
  });

  test('but a host is not healthy just because its server once listed', async (t) => {
    const box = new Sandbox(t);
    const far = await remote(box, new ScriptedHttp().handler);
    const graph = await serveGraph(box, { mcpServers: { far: { url: far.url } } });
    await graph.shows({ 'instance:far': 'healthy', [`service:localhost:${far.port}`]: 'unknown' });
  });

  test("without a failing server's last words", async (t) => {
    const box = new Sandbox(t);
    const script = box.write('fail.sh', 'echo no way to postgres://u:hush-0451@db >&2; exit 1\n');
    const graph = await serveGraph(box);
    await box.run(['add', 'db', '--', 'sh', script]);
    await graph.shows({ 'instance:db': 'down' });
    assert.doesNotMatch(JSON.stringify(await graph.diff({ from: '1h' })), /hush/);
    for (const [name, text] of Object.entries(storedFiles(box)))
      assert.ok(!text.includes('hush'), name);
  });
});
