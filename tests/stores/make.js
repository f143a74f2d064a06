// Makes the fixture of the present format: env -i PATH=/usr/bin node tests/stores/make.js FOLDER
// The bare environment keeps your own out of the store.
import { cpSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { Guarded } from '../e2e/servers/guarded.js';
import { ScriptedHttp } from '../e2e/servers/scripted-http.js';
import { GrantingProvider, User } from '../e2e/support/logins.js';
import { Sandbox } from '../e2e/support/sandbox.js';
import { remote } from '../e2e/support/servers.js';
import { restart, tokenFor } from '../e2e/support/team.js';

const folder = process.argv[2];

const tool = (name) => ({ name, inputSchema: { type: 'object' } });
const results = (tools) => ({
  initialize: {
    protocolVersion: '2025-11-25',
    capabilities: { tools: {}, prompts: {}, resources: {} },
    serverInfo: { name: 'sample', version: '1' },
    instructions: 'Ask nicely.',
  },
  'tools/list': { tools: tools.map(tool) },
  'tools/call': { content: [{ type: 'text', text: '$KEY' }] },
  'prompts/list': { prompts: [{ name: 'greet' }] },
  'resources/list': { resources: [{ name: 'guide', uri: 'sample://guide' }] },
  'resources/templates/list': {
    resourceTemplates: [{ name: 'page', uriTemplate: 'sample://page/{id}' }],
  },
});

/** A server that is all in its entry, so that it runs wherever the store is opened. */
function selfContained(KEY, keys, tools = ['key']) {
  const rules = Object.entries(results(tools)).map(
    ([method, result]) =>
      `/"${method.replaceAll('/', '.')}"/s#.*"id":([0-9]+).*#` +
      `{"jsonrpc":"2.0","id":\\1,"result":${JSON.stringify(result)}}#p`,
  );
  rules.push(
    's#.*"id":([0-9]+).*"method".*#{"jsonrpc":"2.0","id":\\1,"error":{"code":-32601,"message":"No"}}#p',
  );
  const script = rules.join(';t;').replaceAll(/["\\]/g, '\\$&');
  const env = { KEY };
  return { command: 'sh', args: ['-c', `exec sed -unE "${script}"`], env, cwd: '/', ...keys };
}

const fleet = (pinnedTools) => ({
  mcpServers: {
    notes: selfContained('of-the-entry', { prefix: 'n', isolation: 'principal', timeout: 20 }),
    keyed: selfContained('${user:KEY}', { unconfined: true }),
    pinned: selfContained('pinned', { pin: true }, pinnedTools),
  },
  profiles: { crew: { role: 'viewer', deny: ['n__key'], calls_per_minute: 600 } },
  widgets: { card: { title: 'A card', server: 'notes', tool: 'key', allow: true } },
  services: { db: { url: 'postgres://db.example:5432', depends_on: ['disk'] } },
  devices: { disk: { label: 'The disk' } },
});

test('makes a store and a backup', async (t) => {
  const box = new Sandbox(t);
  await box.listen();
  for (const tools of [['key'], ['key', 'held']])
    await box.run(['import', box.write('fleet.json', fleet(tools))]);
  const project = box.writeFleet({ till: selfContained('of-the-shop') }, 'shop/.mcp.json');
  await box.run(['import', project]);
  const cook = await User.create(box, 'cook');
  await tokenFor(box.node, 'guest', { profile: 'default', expires_in: '36500d' });
  await cook.http('PUT', '/api/logins/keyed', { secrets: { KEY: 'of-the-cook' } });
  const exported = () => box.json(['export', '--secrets']);
  const backup = { export: await exported() };
  await box.run(['backup', box.path('fleet.backup')]);

  // So that the store has both a table file and a log.
  const node = await restart(box);
  const wiki = await new Guarded().start(box, await new GrantingProvider().start(box));
  await box.run(['add', 'wiki', wiki.url]);
  await cook.logIn();
  const { url } = await remote(box, new ScriptedHttp().handler);
  const body = { url, headers: { 'X-Key': 'of-the-lease' }, lease_s: 86_400 };
  await node.http('PUT', '/api/registrations/leased', { body });
  await node.probed('leased');
  const store = {
    export: await exported(),
    stamp: await node.stamp(),
    logins: await cook.logins(),
  };
  const { tokens } = await box.json(['token', 'list']);
  await box.run(['stop']);
  await node.program.ended();

  const filter = (path) => !/^(LOCK|OPTIONS)/.test(basename(path));
  for (const name of ['store', 'secret.key'])
    cpSync(join(box.data, name), join(folder, name), { recursive: true, filter });
  cpSync(box.path('fleet.backup'), join(folder, 'fleet.backup'));
  const facts = { cook: cook.token, tokens, store, backup };
  writeFileSync(join(folder, 'facts.json'), `${JSON.stringify(facts, null, 2)}\n`);
});
