import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from '../e2e/support/clients.js';
import { serveEstate } from '../e2e/support/estate.js';
import { signal } from '../e2e/support/processes.js';
import { Sandbox } from '../e2e/support/sandbox.js';
import { scripted } from '../e2e/support/servers.js';
import { until } from '../e2e/support/wait.js';
import { Dashboard } from './support/dashboard.js';

const labelsIn = async (part) =>
  (await part.getByRole('button').allInnerTexts()).map((text) => text.split('\n')[0]);

test('the graph', async (t) => {
  const box = new Sandbox(t);
  const { graph, gateway } = await serveEstate(box);
  const dashboard = await Dashboard.signedIn(t, graph.node, 'graph');
  const { page } = dashboard;
  async function search(text, label) {
    await page.keyboard.press('/');
    await page.keyboard.type(text);
    await dashboard.sees(label, dashboard.group('Matches'));
    await page.keyboard.press('Enter');
  }

  await t.test(
    'it stands in layers, with no node over another, and weak edges dashed',
    async () => {
      await dashboard.draws('device:lamp');
      const drawn = await dashboard.drawn();
      const chain = [
        'agent:family',
        gateway,
        'instance:home',
        'service:hub',
        'device:bridge',
        'device:lamp',
      ];
      const places = chain.map((id) => drawn[id].x);
      assert.deepEqual(
        places,
        [...new Set(places)].sort((a, b) => a - b),
      );
      assert.equal(drawn['service:printer'].x, drawn['service:hub'].x);
      const nodes = Object.values(drawn).filter(({ label }) => label);
      assert.equal(
        new Set(nodes.map(({ x, y }) => `${x} ${Math.round(y / 10)}`)).size,
        nodes.length,
      );
      assert.equal(drawn['service:web > service:metrics'].line, 'dashed');
      assert.equal(drawn['service:web > service:api'].line, 'solid');
    },
  );

  await t.test('a click gives the evidence, and what would break', async () => {
    await dashboard.clickNode('service:db');
    await dashboard.sees('a fleet file', dashboard.region('Details'));
    await dashboard.link('What if this fails?').click();
    await dashboard.sees('shop__order', dashboard.region('Impact'));
    const broken = await labelsIn(dashboard.group('Would break'));
    assert.deepEqual(broken.sort(), ['api', 'clerk', 'owner', 'queue', 'shop', 'web', 'worker']);
    assert.equal((await dashboard.draws('instance:shop')).glyph, 'down');
    await page.keyboard.press('Escape');
    await dashboard.region('Impact').waitFor({ state: 'detached' });
  });

  await t.test('a path is found with the keyboard alone, from either end', async () => {
    await search('kitchen', 'Kitchen light');
    await dashboard.button('Find a path').press('Enter');
    await search('family', 'family');
    await dashboard.sees('A path of 5 steps');
    const way = await labelsIn(dashboard.region('Path'));
    assert.deepEqual(way.toSpliced(1, 1), [
      'family',
      'home',
      'Home Hub',
      'bridge',
      'Kitchen light',
    ]);
    await page.keyboard.press('Escape');
    await dashboard.region('Path').waitFor({ state: 'detached' });
  });

  await t.test('the list leads to the details, and gets the focus back', async () => {
    await dashboard.button('List').press('Enter');
    await dashboard.rows('Nodes', 'Home Hub', 'service').getByRole('button').press('Enter');
    await dashboard.sees('service:hub', dashboard.region('Details'));
    await page.keyboard.press('Escape');
    await page.locator(':focus', { hasText: /^Home Hub$/ }).waitFor();
    await dashboard.button('Diagram').press('Enter');
  });

  await t.test('a killed child turns its node down and back, with no reload', async () => {
    await box.run(['import', box.writeFleet({ a: scripted(box, 'a') }, 'more.json')]);
    await graph.node.probed('a');
    const { pid } = await (await connect(box)).json('a__whoami');
    await until(
      'it is healthy',
      async () => (await dashboard.draws('instance:a')).glyph === 'healthy',
    );
    // It is down for half a second, which a poll from here could miss. A reload would lose this.
    await page.locator('.canvas').evaluate(({ _cyreg: { cy } }) => {
      window.glyphs = [];
      cy.getElementById('instance:a').on('data', ({ target }) =>
        window.glyphs.push(target.data('glyph')),
      );
    });
    signal(pid, 'SIGKILL');
    await page.waitForFunction(
      () => window.glyphs.includes('down') && window.glyphs.at(-1) === 'healthy',
    );
  });

  await t.test('a hidden tab lets go of the stream, and resumes where it was', async () => {
    const setHidden = (value) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'hidden', { value, configurable: true });
        document.dispatchEvent(new Event('visibilitychange'));
      }, value);
    const isStream = (request) => request.url().includes('/graph/stream');
    await Promise.all([page.waitForEvent('requestfailed', isStream), setHidden(true)]);
    await graph.push('brief', { services: { late: { health: 'down' } }, ttl_s: 1 });
    const [resumed] = await Promise.all([page.waitForRequest(isStream), setHidden(false)]);
    assert.ok(resumed.headers()['last-event-id']);
    await dashboard.draws('service:late');
  });

  await t.test('a source that is away is named', () =>
    dashboard.sees(/The source .*brief.* is away/),
  );

  await t.test(
    'a large graph is folded, shows its trouble, and is never loaded whole',
    async () => {
      const names = Array.from({ length: 300 }, (_, index) => `shard-${index}`);
      const services = Object.fromEntries(
        names.map((name) => [name, { depends_on: [`disk-of-${name}`] }]),
      );
      for (const name of names) services[`disk-of-${name}`] = { health: 'healthy' };
      services['disk-of-shard-277'].health = 'down';
      services['disk-of-shard-0'].depends_on = ['spare'];
      services.spare = {};
      await graph.push('shards', { services, binds: { notes: names } });
      assert.equal((await dashboard.draws('service:disk-of-shard-277')).glyph, 'down');
      const fold = 'fold:service:instance:notes';
      const { label } = await dashboard.draws(fold);
      assert.match(label, /^\+\d+ or more$/);
      await dashboard.clickNode(fold);
      await until('the fold opens', async () => (await dashboard.draws(fold)).label !== label);
      await search('disk-of-shard-255', 'disk-of-shard-255');
      await dashboard.draws('service:shard-255 > service:disk-of-shard-255');
      assert.equal((await dashboard.drawn())['service:spare'], undefined);
      await dashboard.go('graph?node=service:disk-of-shard-0');
      await dashboard.sees('service:disk-of-shard-0', dashboard.region('Details'));
      await dashboard.button('Expand').click();
      await dashboard.draws('service:spare');

      assert.ok(Object.values(await dashboard.drawn()).filter((one) => one.label).length < 100);
      for (const { pathname, searchParams } of dashboard.requests) {
        if (pathname === '/graph/stream') assert.equal(searchParams.get('snapshot'), 'false');
        if (pathname === '/graph' && searchParams.get('type') !== 'gateway')
          assert.ok(Number(searchParams.get('limit') ?? Infinity) < names.length);
      }
    },
  );

  await t.test('a focus leaves only what is in line with its node', async () => {
    await dashboard.link('Focus').click();
    await until('the rest is gone', async () => !(await dashboard.drawn())['instance:shop']);
    await dashboard.draws('instance:notes > service:shard-0');
  });
});
