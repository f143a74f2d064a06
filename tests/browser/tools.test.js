import assert from 'node:assert/strict';
import { test } from 'node:test';
import { arrowsOf, Graph } from '../e2e/support/graph.js';
import { readOnly, tool } from '../e2e/support/meta-tools.js';
import { Sandbox } from '../e2e/support/sandbox.js';
import { scripted, reference } from '../e2e/support/servers.js';
import { Dashboard } from './support/dashboard.js';

const beyondDoubles = '12345678901234567891';

const inputSchema = {
  type: 'object',
  required: ['title'],
  $defs: { size: { enum: ['small', 'large'] } },
  properties: {
    title: { type: 'string' },
    id: { anyOf: [{ type: 'integer' }, { type: 'null' }] },
    size: { $ref: '#/$defs/size' },
    urgent: { type: 'boolean' },
    tags: { type: 'array' },
    untouched: { type: 'string', default: 'as it was' },
  },
};

test('tools and widgets', async (t) => {
  const box = new Sandbox(t);
  const tools = [
    tool('mirror', 'Reflects a request', { inputSchema }),
    tool('recite', '', readOnly),
    'echo',
    'crash',
  ];
  const node = await box.serve({
    a: scripted(box, 'a', { tools }),
    everything: reference('everything'),
  });
  const dashboard = await Dashboard.signedIn(t, node, 'tools');
  const { page } = dashboard;
  const result = dashboard.region('Result');
  const choose = (name) => page.getByRole('link', { name }).first().click();

  await t.test('a tool is found, and called from a form with no number rounded', async () => {
    await dashboard.field('Search tools').fill('reflects');
    await dashboard.link('a__crash').waitFor({ state: 'detached' });
    await choose('a__mirror');
    await dashboard.field('title').fill('42');
    await dashboard.field('id').fill('many');
    await dashboard.button('Call').click();
    await dashboard.sees('id must be a number');

    await dashboard.field('id').fill(beyondDoubles);
    await dashboard.field('size').selectOption('large');
    await dashboard.field('urgent').selectOption('false');
    await dashboard.field('tags').fill('[1.10]');
    await dashboard.button('Call').click();
    const shown = (await result.locator('pre').innerText()).replace(/\s/g, '');
    const sent = `{"title":"42","id":${beyondDoubles},"size":"large","urgent":false,"tags":[1.10]}`;
    assert.ok(shown.includes(`"arguments":${sent}`), shown);
  });

  await t.test('the same arguments can be edited as JSON, beside the schema', async () => {
    await dashboard.button('JSON').click();
    assert.ok((await dashboard.field('Arguments').inputValue()).includes(beyondDoubles));
    await dashboard.field('Arguments').fill('{"undeclared": true}');
    await dashboard.button('Call').click();
    await dashboard.sees('"undeclared": true', result);
    await page.getByText('Schema', { exact: true }).click();
    await dashboard.sees('#/$defs/size');
  });

  await t.test('a resource is read, and a prompt rendered', async () => {
    await dashboard.link('Resources').click();
    await choose('architecture.md');
    await dashboard.button('Read').click();
    await dashboard.sees('Architecture', result);
    await dashboard.link('Prompts').click();
    await choose('everything__args-prompt');
    await dashboard.field('city').fill('Lisbon');
    await dashboard.button('Render').click();
    await dashboard.sees('Lisbon', result);
  });

  async function addWidget(title, name, args, fields = '') {
    await dashboard.button('Add a widget').click();
    await dashboard.field('Title').fill(title);
    await dashboard.field('Tool').selectOption(name);
    await dashboard.field('Arguments').fill(JSON.stringify(args));
    await dashboard.field('Fields').fill(fields);
    await dashboard.button('Save').click();
    return dashboard.region(title);
  }

  await t.test('a widget shows the fields that it names', async () => {
    await dashboard.link('Widgets').click();
    await dashboard.sees('No widgets yet');
    const data = `{"total":${beyondDoubles},"issues":[{"title":"A leak"}],"other":"unasked"}`;
    const args = { result: `{"content":[],"structuredContent":${data}}` };
    const card = await addWidget('Open issues', 'a__recite', args, 'total\nissues.0.title');
    await dashboard.sees('A leak', card);
    assert.deepEqual(await card.locator('dd').allInnerTexts(), [beyondDoubles, 'A leak']);
  });

  await t.test(
    'a call that is not read-only waits for an admin, and again once changed',
    async () => {
      const card = await addWidget('Greeting', 'a__echo', { text: 'hello' });
      await dashboard.button('Allow this call').click();
      await card.getByText('hello', { exact: true }).waitFor();
      await card.getByRole('button', { name: 'Edit' }).click();
      await dashboard.field('Arguments').fill('{"text": "goodbye"}');
      await dashboard.button('Save').click();
      await dashboard.button('Allow this call').waitFor();
      await card.getByRole('button', { name: 'Remove' }).click();
      await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
      await card.waitFor({ state: 'detached' });
    },
  );

  await t.test(
    'a failed call gives its cause, and says that it may have been carried out',
    async () => {
      await dashboard.go('tools?name=a__crash');
      await dashboard.button('Call').click();
      await dashboard.sees('a exited with status 3');
      await dashboard.sees('The server may have carried out the request');
    },
  );

  await t.test('none of this counts as an agent session in the graph', async () => {
    assert.deepEqual(arrowsOf(await new Graph(node).all({ type: 'agent,gateway' })), []);
  });
});
