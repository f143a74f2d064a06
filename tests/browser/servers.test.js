import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from '../e2e/support/clients.js';
import { serveGuarded } from '../e2e/support/logins.js';
import { ask, tool } from '../e2e/support/meta-tools.js';
import { Scripted, scripted } from '../e2e/support/servers.js';
import { Dashboard } from './support/dashboard.js';

test('the servers', async (t) => {
  const { box, node } = await serveGuarded(t);
  const mailScript = (description) => ({ tools: ['echo', 'shout', tool('send', description)] });
  const mail = new Scripted(box, 'mail', mailScript('Sends mail'));
  const servers = {
    mail: { ...mail.entry, pin: true },
    keyed: { ...scripted(box, 'keyed'), env: { KEY: '${user:KEY}' } },
    broken: { command: 'no-such-program' },
  };
  await box.run(['import', box.writeFleet(servers)]);
  for (const name of Object.keys(servers)) await node.probed(name);
  const dashboard = await Dashboard.signedIn(t, node, 'servers');
  const { page } = dashboard;
  const call = (name, body) => node.http('POST', `/api/tools/${name}`, { body });

  await t.test(
    'MCP, REST, the command and the dashboard give one state and generation',
    async () => {
      await call('mail__echo', { text: 'wake up' });
      const essence = ({ catalog_generation, snapshot_digest, servers }) => ({
        generation: catalog_generation,
        digest: snapshot_digest,
        states: Object.fromEntries(servers.map(({ name, state }) => [name, state])),
      });
      const rest = essence(await node.fleet());
      assert.deepEqual(rest.states, {
        broken: 'failed',
        keyed: 'login',
        mail: 'running',
        wiki: 'login',
      });
      assert.deepEqual(essence(await ask(await connect(box), 'fleet_status')), rest);
      assert.deepEqual(essence(await box.json(['servers'])), rest);

      await page.reload();
      await dashboard.sees(`generation ${rest.generation} ·`);
      await page.getByTitle(rest.digest).waitFor();
      const cells = (selector) => dashboard.rows('Servers').locator(selector).allInnerTexts();
      const [names, states] = [await cells('th a'), await cells('.status')];
      assert.deepEqual(
        Object.fromEntries(names.map((name, at) => [name, states[at]])),
        rest.states,
      );
      await dashboard.rows('Servers', 'broken', 'is not on the PATH').waitFor();
    },
  );

  await t.test('a server has its plots and its live log, and can be restarted', async () => {
    await dashboard.link('mail').click();
    await page.getByRole('img', { name: /^Latency: 1 call, 0 errors, median/ }).waitFor();
    await call('mail__shout', { lines: 0, last: 'the outbox is empty' });
    await dashboard.sees('the outbox is empty', dashboard.region('Log'));
    const starts = mail.count('start');
    await dashboard.button('Restart').click();
    await dashboard.sees('It has been restarted');
    assert.ok(mail.count('start') > starts);
  });

  await t.test('a held tool is approved from its diff, and only as it was shown', async () => {
    async function change(description) {
      mail.rewrite(mailScript(description));
      await box.run(['refresh', 'mail']);
    }
    const held = dashboard.region('Waiting for approval');
    await change('Sends mail, and a copy');
    await dashboard.sees('- /description: "Sends mail"', held);
    await dashboard.sees('+ /description: "Sends mail, and a copy"', held);
    await change('Sends mail, and two copies');
    await dashboard.button('Show the latest').waitFor();
    assert.ok(await dashboard.button('Approve').isDisabled());

    await dashboard.button('Show the latest').click();
    await dashboard.sees('+ /description: "Sends mail, and two copies"', held);
    const { generation } = await node.stamp();
    const [approval] = await Promise.all([
      page.waitForRequest('**/approve'),
      dashboard.button('Approve').click(),
    ]);
    assert.deepEqual(approval.postDataJSON(), { tools: ['send'], expected_generation: generation });
    await dashboard.link('send').waitFor();
    assert.deepEqual((await node.server('mail')).left_out, []);
  });

  /** `fillIn` gets the tab in which the node's link has opened. */
  async function logIn(server, fillIn) {
    await dashboard.go(`servers/${server}`);
    await dashboard.button('Log in').click();
    const [tab] = await Promise.all([
      dashboard.context.waitForEvent('page'),
      dashboard.link('Open the login page').click(),
    ]);
    await fillIn(tab);
    await dashboard.sees('You can close this page', tab);
    await tab.close();
  }

  await t.test('a user logs in with OAuth, and out', async () => {
    await logIn('wiki', async (tab) => {
      await tab.locator('[name=login]').fill('pilot');
      await tab.locator('[name=password]').fill('any');
      await tab.getByRole('button', { name: 'Sign-in' }).click();
      await tab.getByRole('button', { name: 'Continue' }).click();
    });
    await dashboard.link('of_pilot').waitFor();
    await dashboard.button('Log out owner').click();
    await dashboard.button('Log in').waitFor();
  });

  await t.test('a user gives a secret of their own', async () => {
    await logIn('keyed', async (tab) => {
      await tab.locator('[name=KEY]').fill('a key of my own');
      await tab.keyboard.press('Enter');
    });
    await dashboard.sees('KEY', dashboard.region('Logins').locator('p', { hasText: 'owner' }));
    const { json } = await call('keyed__whoami');
    assert.equal(JSON.parse(json.content[0].text).env.KEY, 'a key of my own');
  });

  await t.test('a server is added, and removed', async () => {
    const { command, args } = scripted(box, 'added');
    await dashboard.go('servers');
    await dashboard.button('Add a server').click();
    await dashboard.button('Local').click();
    await dashboard.field('Name').fill('mail');
    await dashboard.field('Command').fill(command);
    await dashboard.field('Arguments').fill(args.join('\n'));
    await dashboard.field('Variables').fill('COLOUR=a=b');
    await dashboard.button('Add').click();
    await page.getByRole('dialog').getByRole('alert').waitFor();
    await dashboard.field('Name').fill('added');
    await dashboard.button('Add').click();
    await dashboard.link('added').click();
    await node.probed('added');
    assert.equal(JSON.parse((await call('added__whoami')).json.content[0].text).env.COLOUR, 'a=b');

    await dashboard.button('Remove').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
    await dashboard.sees('4 servers');
  });

  await t.test('a config is imported from a file, or as pasted text', async () => {
    const file = box.writeFleet(
      { uploaded: scripted(box, 'uploaded'), off: { command: 'true', disabled: true } },
      'mine.json',
    );
    await dashboard.button('Import').click();
    await dashboard.field('File').setInputFiles(file);
    await page.waitForFunction(() => document.querySelector('textarea').value);
    await dashboard.field('Name').press('Enter');
    await dashboard.rows('What was imported', 'uploaded', 'added').waitFor();
    await dashboard.rows('What was imported', 'off', 'skipped').waitFor();
    await dashboard.button('Done').click();
    await dashboard.link('uploaded').waitFor();

    await dashboard.button('Import').click();
    await dashboard.field('Config').fill('{"mcpServers": ');
    await dashboard.field('Name').press('Enter');
    await dashboard.sees(/pasted\.json:1:\d+/);
  });
});
