import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { Guarded } from './servers/guarded.js';
import { keyedHandler } from './servers/keyed.js';
import { failureOf } from './support/clients.js';
import { GrantingProvider, linkIn, User } from './support/logins.js';
import { Recording } from './support/recording.js';
import { Sandbox } from './support/sandbox.js';
import { remote, scripted } from './support/servers.js';
import { storedFiles, writeTeam } from './support/team.js';
import { until } from './support/wait.js';

/** A run, traced with payloads, whose servers repeat their credentials. `planted` has all those. */
async function runLogins(t) {
  const box = new Sandbox(t);
  const planted = {};
  const plant = (what) => (planted[what] = `planted${randomBytes(12).toString('hex')}`);
  const provider = await new GrantingProvider().start(box);
  const [wiki, far] = [await new Guarded().start(box, provider), await remote(box, keyedHandler)];
  const node = await box.listen();
  const recording = await Recording.start(box, { payloads: true });
  const { command, args } = scripted(box, 'local');
  const servers = {
    wiki: { url: wiki.url, oauth: await provider.addClient(plant('client secret')) },
    far: { url: far.url, headers: { 'X-Key': 'Key ${user:KEY}' } },
    local: {
      command: 'sh',
      args: ['-c', 'echo "my key is $KEY" >&2; exec "$0" "$@"', command, ...args],
      env: { KEY: '${user:KEY}' },
      unconfined: true,
    },
  };
  await box.run(['import', writeTeam(box, { servers, profiles: { crew: {} } })]);
  const cook = await User.create(box, 'cook');
  function plantLink(link) {
    planted[`link ${Object.keys(planted).length}`] = link.split('_').at(-1);
    return link;
  }

  const onLink = ({ url }) => cook.browser.logIn(plantLink(url)).then(() => 'accept');
  await (await cook.connect({ onLink })).text('wiki__login');
  const form = plantLink(linkIn(await cook.text('local__login')));
  await cook.browser.visit(form, { KEY: plant('secret from the form') });
  plantLink(failureOf(await cook.call('far__echo')).login_url);
  await cook.http('PUT', '/api/logins/far', { secrets: { KEY: plant('secret over REST') } });
  await box.run(['login', 'local', '--secret', 'KEY'], { input: plant('secret from a command') });
  plantLink(await cook.link());

  async function callEchoes() {
    await cook.text('wiki__whoami');
    wiki.refuseTokensSoFar();
    assert.match(await cook.text('wiki__whoami'), /^cook with /);
    assert.match(await cook.text('far__whoami'), /^Key /);
    assert.match(await cook.text('local__whoami'), /"KEY":/);
    assert.match(
      (await node.mcp('tools/call', { name: 'far__fail', token: cook.token })).text,
      /I dislike/,
    );
  }
  wiki.echoes = true;
  await callEchoes();
  await recording.stop();
  const late = await Recording.start(box, { payloads: true, name: 'late.jsonl' });
  await callEchoes();
  await late.stop();
  await until('the log has the line', async () =>
    /my key is/.test((await node.http('GET', '/api/servers/local/log')).text),
  );
  for (const [index, exchange] of provider.exchanges.entries()) {
    planted[`access token ${index}`] = exchange.access_token.split('.')[2];
    planted[`refresh token ${index}`] = exchange.refresh_token;
  }
  return { box, node, recording, late, planted };
}

test('a trace replays, whether it began before the logins or after them', async (t) => {
  const { recording, late } = await runLogins(t);
  for (const trace of [recording, late]) {
    assert.match(trace.text, /cook with /);
    await trace.assertReplays();
  }
});

test('no token, secret or link is in a log, record, trace, answer or stored file', async (t) => {
  const { box, node, recording, late, planted } = await runLogins(t);
  const places = { trace: recording.text, 'late trace': late.text, ...storedFiles(box) };
  const { actors } = (await node.http('GET', '/api/actors')).json;
  const paths = [
    'audit?limit=10000',
    'servers',
    'actors',
    'logins',
    'export',
    'export?secrets=true',
  ];
  paths.push(...['wiki', 'far', 'local'].map((name) => `servers/${name}/log`));
  for (const path of [...paths, ...actors.map(({ id }) => `actors/${id}`)])
    places[path] = (await node.http('GET', `/api/${path}`)).text;
  places.log = node.program.stderr;
  assert.match(places[paths[0]], /far__fail/);
  const leaks = Object.entries(planted).flatMap(([what, secret]) =>
    Object.keys(places)
      .filter((place) => places[place].includes(secret))
      .map((place) => `${what} in ${place}`),
  );
  // It is a part of the entry, and an admin has asked for those.
  assert.deepEqual(leaks, ['client secret in export?secrets=true']);
});
