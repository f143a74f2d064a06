import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from '../e2e/support/clients.js';
import { Sandbox } from '../e2e/support/sandbox.js';
import { scripted } from '../e2e/support/servers.js';
import { until } from '../e2e/support/wait.js';
import { Dashboard } from './support/dashboard.js';

test('activity', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve({ notes: scripted(box, 'notes') });
  const dashboard = await Dashboard.signedIn(t, node, 'activity/sessions');
  let client;

  await t.test('a session appears as it opens', async () => {
    await dashboard.sees('No client is connected');
    client = await connect(box, { token: await box.createToken('laptop') });
    await dashboard.rows('Sessions', 'laptop').waitFor();
  });

  await t.test('the audit log follows new records, and filters them', async () => {
    await dashboard.link('Audit log').click();
    await dashboard.rows('Audit log', 'login', 'laptop').waitFor();
    await node.http('POST', '/api/tools/notes__echo', { body: { text: 'hello' } });
    await dashboard.rows('Audit log', 'notes__echo', 'owner', 'ok').waitFor();
    await client.call('notes__nothing').catch(() => {});
    await dashboard.field('Kind').selectOption('call');
    await dashboard.field('Principal').fill('laptop');
    await until(
      'one record is left',
      async () => (await dashboard.rows('Audit log').count()) === 1,
    );
    await dashboard.rows('Audit log', 'notes__nothing', 'not-found').waitFor();
  });

  await t.test('the actor tree unfolds, and an actor shows its process', async () => {
    await dashboard.link('Actors').click();
    const { id, pid } = await node.childWith('notes', { state: 'running' });
    await dashboard.button(id).waitFor();
    assert.equal(await dashboard.rows('Actors', 'instance:notes').count(), 0);
    await dashboard.page.getByRole('button', { name: 'Actors under graph' }).click();
    await dashboard.rows('Actors', 'instance:notes').waitFor();
    await dashboard.button(id).click();
    await dashboard.sees(String(pid), dashboard.page.getByRole('dialog'));
  });
});
