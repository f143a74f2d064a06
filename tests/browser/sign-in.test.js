import assert from 'node:assert/strict';
import { test } from 'node:test';
import { GrantingProvider } from '../e2e/support/logins.js';
import { scope } from '../e2e/support/provider.js';
import { Sandbox } from '../e2e/support/sandbox.js';
import { remote, scripted } from '../e2e/support/servers.js';
import { serveTeam, tokenFor } from '../e2e/support/team.js';
import { Dashboard } from './support/dashboard.js';

test('signing in', async (t) => {
  const box = new Sandbox(t);
  const provider = await new GrantingProvider().start(box, { groups: { pilot: ['deck'] } });
  const secret = 'the secret of the client';
  const node = await serveTeam(box, {
    servers: { a: scripted(box, 'a') },
    profiles: { crew: { role: 'viewer', groups: ['deck'] } },
    args: [
      ...provider.args,
      ...['--oidc-scope', scope, '--oidc-client-id', 'by-hand'],
      ...['--oidc-client-secret-file', box.write('client-secret', secret)],
    ],
  });
  await provider.addClient(secret, { redirect_uris: [`${node.origin}/sign-in/callback`] });

  await t.test('a link works once, leaves the address, and lasts until a sign-out', async (t) => {
    const link = (await box.run(['dashboard'])).stdout.trim();
    const [first, second] = [await Dashboard.open(t, node), await Dashboard.open(t, node)];
    await first.page.goto(link);
    await first.draws('instance:a');
    assert.equal(first.page.url(), `${node.origin}/#/`);
    await second.page.goto(link);
    await second.sees('This link has been used');

    await first.page.reload();
    await first.button('Sign out').click();
    await first.sees('Sign in to Fleetgate');
    assert.deepEqual(await first.context.storageState(), { cookies: [], origins: [] });
  });

  await t.test(
    'a token works, is not kept, and takes its sign-in along when revoked',
    async (t) => {
      const token = await tokenFor(node, 'crew');
      const dashboard = await Dashboard.open(t, node);
      await dashboard.page.goto(`${node.origin}/#/servers`);
      await dashboard.field('Token').fill('a guess');
      await dashboard.button('Sign in').click();
      await dashboard.page.getByRole('alert').waitFor();
      await dashboard.field('Token').fill(token);
      await dashboard.button('Sign in').click();
      await dashboard.rows('Servers', 'ready').waitFor();
      assert.ok(!JSON.stringify(await dashboard.context.storageState()).includes(token));

      await box.run(['token', 'revoke', 'crew']);
      await dashboard.link('Tools').click();
      await dashboard.sees('Sign in to Fleetgate');
    },
  );

  await t.test('the OpenID provider works', async (t) => {
    const dashboard = await Dashboard.open(t, node);
    const { page } = dashboard;
    await page.goto(node.origin);
    await dashboard.link(`Continue with ${new URL(provider.url).host}`).click();
    await page.locator('[name=login]').fill('pilot');
    await page.locator('[name=password]').fill('any');
    await dashboard.button('Sign-in').click();
    await dashboard.button('Continue').click();
    await dashboard.sees('oidc:pilot · viewer');
  });

  await t.test('a page on another loopback port cannot act with the cookie', async (t) => {
    const { page } = await Dashboard.signedIn(t, node, 'servers');
    const other = await remote(box, (_, response) => response.end('another program'));
    await page.goto(other.url);
    const { cookie } = other.requests[0].headers;
    assert.ok(cookie, 'browsers send cookies to any port');

    const body = JSON.stringify({ name: 'planted', entry: { command: 'true' } });
    const attempts = { '/api/servers': body, '/sign-in': JSON.stringify({ token: node.token }) };
    for (const [path, text] of Object.entries(attempts)) {
      const answer = page.waitForResponse(node.origin + path);
      const request = { method: 'POST', mode: 'no-cors', credentials: 'include', body: text };
      await page.evaluate(
        ([url, init]) => fetch(url, init).catch(() => {}),
        [node.origin + path, request],
      );
      assert.ok([401, 403].includes((await answer).status()), path);
    }
    const replayed = await node.http('POST', '/api/servers', {
      token: null,
      headers: { cookie },
      body,
    });
    assert.equal(replayed.status, 401);
    assert.equal(await node.server('planted'), undefined);
  });

  await t.test('a node that is away is shown as such, and found again', async (t) => {
    const dashboard = await Dashboard.signedIn(t, node, 'graph');
    await dashboard.draws('instance:a');
    await dashboard.context.setOffline(true);
    await dashboard.go('servers');
    await dashboard.sees('The node cannot be reached');
    await dashboard.context.setOffline(false);
    await dashboard.link('a').click();
    await dashboard.region('Log').waitFor();

    await box.run(['stop']);
    await dashboard.sees('The node cannot be reached');
    await node.program.ended();
    box.start(['serve', '--listen', new URL(node.origin).host]);
    // A restart ends every sign-in.
    await dashboard.sees('Sign in to Fleetgate');
    assert.doesNotMatch(await dashboard.text, /cannot be reached/);
  });
});
