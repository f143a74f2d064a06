import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Attachment } from './support/attachment.js';
import { connect, eras, expectNotices, failureOf } from './support/clients.js';
import { greeting, requestText } from './support/node.js';
import { isAlive, killTree } from './support/processes.js';
import { Sandbox } from './support/sandbox.js';
import { remote, Scripted, scripted } from './support/servers.js';

const attachAtOnce = (box, kinds) =>
  Promise.all(kinds.map((era) => connect(box, { era, over: 'stdio' })));

/** The distinct processes that answer these clients, all asking at once. */
async function processesOf(clients) {
  const answers = await Promise.all(clients.map((client) => client.json('a__whoami')));
  return new Set(answers.map(({ pid }) => pid));
}

const nodeStarts = (box) =>
  readFileSync(box.path('data/node.log'), 'utf8').match(/listening/g).length;

test('attachments that start at the same moment share one node, which outlives them', async (t) => {
  const box = new Sandbox(t);
  const clients = await attachAtOnce(box, [...eras, ...eras, ...eras]);
  const pid = box.nodePid;
  await box.run(['import', box.writeFleet({ a: scripted(box, 'a') })]);
  assert.equal((await processesOf(clients)).size, 1);
  assert.equal(nodeStarts(box), 1);

  await Promise.all(clients.map((client) => client.close()));
  assert.equal((await box.json(['servers'])).servers[0].tools, 2);
  assert.equal(box.nodePid, pid);
});

test("attachments survive their node's kill -9", async (t) => {
  const box = new Sandbox(t);
  const clients = await attachAtOnce(box, [...eras, ...eras]);
  const a = new Scripted(box, 'a', { tools: ['hold', 'whoami'] });
  await box.run(['import', box.writeFleet({ a: a.entry })]);
  for (const client of clients) await client.listen();
  const calls = clients.map((client) => client.call('a__hold', { file: box.path('never') }));
  await a.sees('call hold', clients.length);
  const killed = box.nodePid;
  await killTree(killed);

  await t.test('open calls fail as delivered', async () => {
    for (const { code, delivered } of (await Promise.all(calls)).map(failureOf))
      assert.deepEqual([code, delivered], ['node-unavailable', true]);
  });

  await t.test('the next calls share one new node, and no call is sent again', async () => {
    assert.equal((await processesOf(clients)).size, 1);
    assert.notEqual(box.nodePid, killed);
    assert.equal(a.count('call hold'), clients.length);
  });

  await t.test('subscriptions carry on', async () => {
    const file = box.writeFleet({ b: scripted(box, 'b', { tools: ['new'] }) }, 'b.json');
    await expectNotices(clients, ['tools'], () => box.run(['import', file]));
    for (const client of clients) assert.equal(await client.text('b__new'), 'new');
  });
});

test('a client sees nothing of the handshake that its attachment repeats', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve({ a: scripted(box, 'a') });
  const attachment = await Attachment.open(box);
  await node.kill();
  await box.listen();
  assert.equal(JSON.parse(await attachment.ask(1, 'tools/list')).result.tools.length, 2);
  const ids = attachment.lines.map((line) => JSON.parse(line).id).filter(Boolean);
  assert.deepEqual(ids, ['hello', 1]);
});

test('after stop, only a new attachment starts a node', async (t) => {
  const box = new Sandbox(t);
  await box.run(['import', box.writeFleet({ a: scripted(box, 'a') })]);
  const clients = await attachAtOnce(box, eras);
  const [child] = await processesOf(clients);
  await box.run(['stop']);
  assert.equal(isAlive(child), false);

  for (const client of clients)
    await assert.rejects(client.toolNames(), ({ data }) => {
      assert.deepEqual([data.code, data.delivered], ['node-unavailable', false]);
      return true;
    });
  assert.equal(box.nodePid, undefined);

  const newcomers = await attachAtOnce(box, ['legacy']);
  assert.equal((await processesOf([...clients, ...newcomers])).size, 1);
});

test('a node that an attachment starts serves its socket when its port is busy', async (t) => {
  const box = new Sandbox(t);
  const { port } = await remote(box, (request, response) => response.end());
  const settings = JSON.parse(readFileSync(box.path('data/settings.json'), 'utf8'));
  box.write('data/settings.json', { ...settings, listen: `127.0.0.1:${port}` });
  const [client] = await attachAtOnce(box, ['legacy']);
  await box.run(['import', box.writeFleet({ a: scripted(box, 'a') })]);
  assert.equal(await client.text('a__echo', { text: 'ahoy' }), 'ahoy');
  assert.ok(readFileSync(box.path('data/node.log'), 'utf8').includes(`${port}`));
});

test('an attachment answers what it was sent before its input ended, bad lines too', async (t) => {
  const box = new Sandbox(t);
  await box.serve({ a: scripted(box, 'a') });
  const input = [
    requestText(1, 'initialize', greeting),
    '{"jsonrpc":"2.0","method":"notifications/initialized"}',
    'not JSON',
    requestText(2, 'tools/call', '"name":"a__echo","arguments":{"text":"ahoy"}'),
  ].join('\r\n');
  const { stdout } = await box.run(['stdio'], { input });
  const answers = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.equal(answers.length, 3);
  assert.equal(answers.find(({ error }) => error).error.code, -32700);
  assert.equal(answers.find(({ id }) => id === 2).result.content[0].text, 'ahoy');
});

test('an option that the remembered settings lack takes its default', async (t) => {
  const box = new Sandbox(t);
  box.write('data/settings.json', {
    listen: '127.0.0.1:0',
    public_url: '',
    secret_key_file: '',
    anonymous: false,
    allow_plain_http: false,
  });
  await box.run(['import', box.writeFleet({ a: scripted(box, 'a') })]);
  const client = await connect(box, { over: 'stdio' });
  assert.equal(await client.text('a__echo', { text: 'upgraded' }), 'upgraded');
});
