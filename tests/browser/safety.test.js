import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serveGraph } from '../e2e/support/graph.js';
import { readOnly, tool } from '../e2e/support/meta-tools.js';
import { Sandbox } from '../e2e/support/sandbox.js';
import { scripted } from '../e2e/support/servers.js';
import { Session, tokenFor } from '../e2e/support/team.js';
import { Dashboard } from './support/dashboard.js';

const markup = (place) => `<img src=x class=planted onerror=alert(1)>${place}`;

test('what the dashboard keeps from its users', async (t) => {
  const box = new Sandbox(t);
  const content = [
    { type: 'text', text: markup('result') },
    { type: 'resource_link', name: 'link', uri: 'javascript:alert(1)' },
    { type: 'image', mimeType: 'image/svg+xml', data: btoa('<svg onload="alert(1)"/>') },
  ];
  const recital = { result: JSON.stringify({ content }) };
  const inputSchema = { type: 'object', properties: { [markup('parameter')]: { type: 'string' } } };
  const tools = [
    tool(markup('name'), markup('description'), { inputSchema }),
    tool('recite', '', readOnly),
  ];
  const covert = {
    tools: [tool('covert_tool', '', readOnly)],
    resources: ['covert-file'],
    prompts: ['covert_prompt'],
  };
  const graph = await serveGraph(box, {
    mcpServers: {
      // Unconfined, so that this test also runs where there are no user namespaces.
      open: {
        ...scripted(box, 'open', {
          tools,
          resources: ['file'],
          prompts: ['greet'],
          complaint: markup('log'),
        }),
        description: markup('server'),
        binds: ['hub'],
        unconfined: true,
      },
      covert: { ...scripted(box, 'covert', covert), binds: ['covert-db'] },
    },
    services: { hub: { label: markup('label') }, 'covert-db': {} },
    profiles: { guest: { allow: ['server:open'], role: 'viewer' }, 'covert-team': {} },
    widgets: {
      shown: { title: markup('title'), tool: 'recite', arguments: recital },
      'covert-card': { tool: 'covert_tool' },
    },
  });
  const { node } = graph;

  await t.test('markup from servers and users stays text', async (t) => {
    const dashboard = await Dashboard.signedIn(t, node, 'graph?node=service:hub');
    const { page } = dashboard;
    async function seesInert(...places) {
      for (const place of places) await dashboard.sees(markup(place));
      assert.equal(await page.locator('main img, .planted, a:not([href^="#/"])').count(), 0);
    }
    assert.equal((await dashboard.draws('service:hub')).label, markup('label'));
    await seesInert('label');
    await dashboard.go('servers/open');
    await seesInert('server', 'name', 'log');
    await dashboard.link(markup('name')).click();
    await seesInert('description', 'parameter');
    await dashboard.button('Call').click();
    await dashboard.sees(markup('name'), dashboard.region('Result'));
    await dashboard.go('widgets');
    await seesInert('title', 'result');
    await node.http('POST', `/api/tools/${encodeURIComponent(markup('target'))}`);
    await dashboard.go('activity');
    await seesInert('target');
  });

  await t.test('a limited viewer sees nothing that is hidden, and nothing to change', async (t) => {
    await Session.open(node, await tokenFor(node, 'covert-team'));
    await node.http('POST', '/api/tools/covert__covert_tool');
    await graph.has('agent:covert-team');
    const dashboard = await Dashboard.signedIn(t, node, 'graph', await tokenFor(node, 'guest'));
    const refusals = [];
    dashboard.page.on(
      'response',
      (answer) => answer.status() === 403 && refusals.push(answer.url()),
    );

    await dashboard.draws('service:hub');
    assert.doesNotMatch(JSON.stringify(await dashboard.drawn()), /covert/);
    await dashboard.field('Find a node').fill('covert');
    await dashboard.sees('No node has this in its name');
    const landmarks = {
      servers: '1 server ·',
      'servers/open': 'Isolation',
      'servers/covert': 'There is no such server',
      tools: 'open__recite',
      'tools?name=covert__covert_tool': 'There is no such tool',
      'tools/resources': 'scripted://file',
      'tools/prompts': 'open__greet',
      widgets: markup('result'),
      activity: 'There is no such page',
    };
    const controls = dashboard.page.getByRole('button', {
      name: /^(Add|Import|Restart|Remove|Edit|Approve|Allow)/,
    });
    for (const [route, landmark] of Object.entries(landmarks)) {
      await dashboard.go(route);
      await dashboard.sees(landmark);
      assert.doesNotMatch(await dashboard.page.content(), /covert|>Activity<|>Log</, route);
      assert.equal(await controls.count(), 0, route);
    }
    assert.deepEqual(refusals, []);
  });
});
