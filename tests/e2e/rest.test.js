import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ScriptedHttp } from './servers/scripted-http.js';
import { sdkHandler } from './servers/sdk.js';
import { namesOf } from './support/clients.js';
import { Sandbox } from './support/sandbox.js';
import { remote } from './support/servers.js';
import { serveTeam, tokenFor } from './support/team.js';
import { until } from './support/wait.js';

const upload = (node, target, body) => node.http('POST', `/api/uploads/${target}`, { body });
const actionsOf = ({ json }) => json.servers.map(({ id, action }) => `${id} ${action}`).sort();

test("an upload is imported as a file is, with the node's own variables", async (t) => {
  const box = new Sandbox(t);
  const { url, requests } = await remote(box, new ScriptedHttp().handler);
  const node = await box.listen([], { env: { WIKI_KEY: 'of-the-node' } });
  const answer = await upload(
    node,
    'mcp.json',
    `{"mcpServers": { // with a comment
      "wiki": {"url": "${url}", "headers": {"X-Key": "\${WIKI_KEY}"}, "colour": "red"},
      "spare": {"url": "${url}"},
      "off": {"url": "${url}", "disabled": true},
      "unset": {"url": "${url}", "headers": {"X-Key": "\${NO_SUCH_KEY}"}},
    }}`,
  );
  assert.equal(answer.status, 200, answer.text);
  assert.deepEqual(actionsOf(answer), ['spare added', 'wiki added']);
  assert.deepEqual(namesOf(answer.json.skipped), ['off', 'unset']);
  assert.match(answer.json.skipped.find(({ name }) => name === 'unset').cause, /NO_SUCH_KEY/);
  assert.match(JSON.stringify(answer.json.notices), /colour/);
  assert.doesNotMatch(answer.text, /of-the-node/);
  assert.equal((await node.probed('wiki')).tools, 2);
  assert.ok(requests.some(({ headers }) => headers['x-key'] === 'of-the-node'));

  const next = { mcpServers: { wiki: { url } } };
  assert.deepEqual(actionsOf(await upload(node, 'other.json?prune=true', next)), ['wiki refused']);
  assert.deepEqual(actionsOf(await upload(node, 'mcp.json', next)), ['wiki updated']);
  const broken = { mcpServers: { wiki: { url }, spare: { url: 7 } } };
  await upload(node, 'mcp.json?prune=true', broken);
  assert.ok(await node.server('spare'), 'pruning took a server whose entry is unreadable');
  assert.deepEqual(actionsOf(await upload(node, 'mcp.json?prune=true', next)), [
    'spare removed',
    'wiki unchanged',
  ]);
  const toml = `[mcp_servers.notes]\nurl = "${url}"\n`;
  assert.deepEqual(actionsOf(await upload(node, 'config.toml', toml)), ['notes added']);
});

test('an upload that cannot be read says where, and changes nothing', async (t) => {
  const node = await new Sandbox(t).listen();
  const stamp = await node.stamp();
  for (const [text, cause] of [
    ['{\n  "mcpServers": nonsense', /mcp\.json:2:\d+/],
    ['{}', /mcpServers/],
    ['', /mcp\.json/],
  ]) {
    const { status, json } = await upload(node, 'mcp.json', text);
    assert.deepEqual([status, json.code], [400, 'invalid-input'], text);
    assert.match(json.message, cause);
  }
  assert.deepEqual(await node.stamp(), stamp);
});

for (const era of ['legacy', 'modern'])
  test(`REST serves the resources and prompts of a ${era} server, to those who may`, async (t) => {
    const box = new Sandbox(t);
    const node = await serveTeam(box, {
      servers: { a: { url: (await remote(box, sdkHandler(era))).url } },
      profiles: { guest: { role: 'viewer', allow: ['tool:*'] } },
    });
    const get = (path, token) => node.http('GET', `/api/${path}`, { token });
    const read = (uri, token) => get(`resources?${new URLSearchParams({ uri })}`, token);
    const render = (name, body, token) =>
      node.http('POST', `/api/prompts/${name}`, { body, token });
    const listedTo = async (token) => [
      ...(await get('resources', token)).json.resources.map(({ uri }) => uri),
      ...(await get('templates', token)).json.resourceTemplates.map((one) => one.uriTemplate),
      ...namesOf((await get('prompts', token)).json.prompts),
    ];

    assert.deepEqual(await listedTo(), ['fixture://motto', 'fixture://notes/{topic}', 'a__greet']);
    assert.equal((await read('fixture://motto')).json.contents[0].text, `a ${era} motto`);
    assert.equal((await read('fixture://notes/sails')).json.contents[0].text, 'about sails');
    const { messages } = (await render('a__greet', { who: '"Ada" ⚓' })).json;
    assert.equal(messages[0].content.text, 'Greet "Ada" ⚓');
    assert.equal((await render('a__greet', {})).json.code, 'child-error');
    assert.equal((await render('a__greet', '[')).status, 400);
    assert.equal((await render('a__absent', {})).status, 404);
    assert.equal((await get('prompts?cursor=%22')).status, 400);

    const guest = await tokenFor(node, 'guest');
    assert.deepEqual(await listedTo(guest), []);
    assert.equal((await read('fixture://motto', guest)).status, 404);
    assert.equal((await render('a__greet', { who: 'Ada' }, guest)).status, 404);
  });

test("neither a widget nor a request with ?agent=false is an agent's session", async (t) => {
  const box = new Sandbox(t);
  const node = await serveTeam(box, {
    servers: { a: { url: (await remote(box, new ScriptedHttp().handler)).url } },
    profiles: { crew: { role: 'viewer' } },
  });
  const [token, body] = [await tokenFor(node, 'crew'), { text: 'ahoy' }];
  await node.http('PUT', '/api/widgets/echo', {
    body: { server: 'a', tool: 'echo', arguments: body, allow: true },
  });
  for (const path of ['/api/widgets/echo', '/api/tools/a__echo?agent=false'])
    assert.equal((await node.http('POST', path, { body })).status, 200, path);
  await node.http('POST', '/api/tools/a__echo', { body, token });
  const agents = await until('an agent connects', async () => {
    const { edges } = (await node.http('GET', '/graph')).json;
    const sessions = edges.filter(({ type }) => type === 'connects');
    return sessions.length > 0 && sessions.map(({ from }) => from);
  });
  assert.deepEqual(agents, ['agent:crew']);
});
