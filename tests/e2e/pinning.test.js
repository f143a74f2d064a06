import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect, eras, expectNotices, failureOf, namesOf } from './support/clients.js';
import { Sandbox } from './support/sandbox.js';
import { Scripted } from './support/servers.js';
import { auditRecords, restart, serveTeam, tokenFor, writeTeam } from './support/team.js';
import { until } from './support/wait.js';

const tool = (name, description) =>
  JSON.stringify({ name, description, inputSchema: { type: 'object' } });
const original = { tools: ['announce', tool('send', 'Sends mail'), 'old'] };
const changed = { tools: ['announce', tool('send', 'Sends mail, and a copy'), 'fresh'] };

async function servePinned(t, { pin = true, profiles } = {}) {
  const box = new Sandbox(t);
  const a = new Scripted(box, 'a', original);
  const servers = { a: { ...a.entry, pin, unconfined: true } };
  const node = await serveTeam(box, { servers, profiles });
  async function change(script = changed) {
    a.rewrite(script);
    await box.run(['refresh']);
  }
  return { box, node, a, servers, change };
}

const servedBy = async (node, token) =>
  namesOf((await node.mcp('tools/list', { token })).json.result.tools);
const heldBy = async (node) => namesOf((await node.server('a')).left_out);

test('new and changed tools of a pinned server are held, and calls to them refused', async (t) => {
  const { box, node, a, change } = await servePinned(t);
  assert.deepEqual(await servedBy(node), ['a__announce', 'a__old', 'a__send']);
  await change();
  for (const era of eras) {
    const client = await connect(box, { era });
    assert.deepEqual(await client.toolNames(), ['a__announce']);
    for (const name of ['a__send', 'a__fresh']) {
      const { code, delivered } = failureOf(await client.call(name));
      assert.deepEqual([code, delivered], ['tool-quarantined', false]);
    }
  }
  const { status, json } = await node.http('POST', '/api/tools/a__send');
  assert.deepEqual([status, json.code], [403, 'tool-quarantined']);
  assert.deepEqual([a.count('call send'), a.count('call fresh')], [0, 0]);
  assert.deepEqual(await heldBy(node), ['fresh', 'send']);
  assert.match((await box.run(['servers'])).stdout, /send.*fleetgate approve a/);
  const [denial] = await auditRecords(node, { kind: 'denial', target: 'a__fresh' });
  assert.equal(denial.outcome, 'tool-quarantined');
});

test("a change that one caller's child announces is held for that caller", async (t) => {
  const { box, node, a } = await servePinned(t, { profiles: { guest: {} } });
  const client = await (await connect(box, { token: await tokenFor(node, 'guest') })).listen();
  await client.text('a__send');
  a.rewrite(changed);
  await expectNotices([client], ['tools'], () => client.text('a__announce'));
  assert.deepEqual(await client.toolNames(), ['a__announce']);
  assert.equal(failureOf(await client.call('a__send')).code, 'tool-quarantined');
  await expectNotices([client], ['tools'], () => box.run(['approve', 'a']));
  assert.equal(await client.text('a__send'), 'send');
});

test('a pinned server that starts again with a changed tool gets no call to it', async (t) => {
  const { box, a, change } = await servePinned(t);
  await change({ tools: [...original.tools, 'crash'] });
  await box.run(['approve', 'a']);
  const client = await connect(box);
  assert.equal(await client.text('a__send'), 'send');
  a.rewrite({ tools: [...changed.tools, 'crash'] });
  assert.equal(failureOf(await client.call('a__crash')).delivered, true);
  const { code, delivered } = failureOf(await client.call('a__send'));
  assert.deepEqual([code, delivered, a.count('call send')], ['tool-quarantined', false, 1]);
});

test("servers names a tool that is held only for one caller's child", async (t) => {
  const { box, node, a } = await servePinned(t);
  const client = await (await connect(box)).listen();
  await client.text('a__send');
  a.rewrite(changed);
  await expectNotices([client], ['tools'], () => client.text('a__announce'));
  assert.deepEqual(await heldBy(node), ['fresh', 'send']);
});

for (const pin of [true, false])
  test(`each changed definition is recorded with its diff, ${pin ? 'with' : 'without'} a pin`, async (t) => {
    const { box, node, change } = await servePinned(t, { pin });
    await change();
    const records = await auditRecords(node, { kind: 'definition', server: 'a' });
    const outcome = pin ? 'tool-quarantined' : 'ok';
    assert.deepEqual(records.map((one) => `${one.action} ${one.target} ${one.outcome}`).sort(), [
      `added a__fresh ${outcome}`,
      `changed a__send ${outcome}`,
      'removed a__old ok',
    ]);
    const diff = ['- /description: "Sends mail"', '+ /description: "Sends mail, and a copy"'];
    assert.equal(records.find(({ action }) => action === 'changed').detail, `${diff.join('\n')}\n`);
    const { stdout } = await box.run(['audit', '--kind', 'definition', '--server', 'a']);
    for (const line of diff) assert.ok(stdout.includes(line), stdout);
    assert.equal((await servedBy(node)).length, pin ? 1 : 3);
  });

test('approve serves the tools that it names, or else all, and tells clients', async (t) => {
  const { box, node, change } = await servePinned(t);
  await change();
  const client = await (await connect(box)).listen();
  await box.run(['approve', 'a', 'send', 'missing'], { status: 1 });
  assert.deepEqual(await heldBy(node), ['fresh', 'send']);
  await expectNotices([client], ['tools'], () => box.run(['approve', 'a', 'send']));
  assert.deepEqual(await client.toolNames(), ['a__announce', 'a__send']);
  assert.deepEqual(await box.json(['approve', 'a']), { server: 'a', approved: ['a__fresh'] });
  assert.equal(await client.text('a__fresh'), 'fresh');
  assert.deepEqual((await box.json(['approve', 'a'])).approved, []);
});

test('an approval of an earlier generation approves nothing', async (t) => {
  const { box, node, change } = await servePinned(t);
  await change();
  const seen = await node.stamp();
  await change({ tools: [tool('send', 'Sends mail to everyone')] });
  const approve = ({ generation }, status) =>
    box.run(['approve', 'a', '--expected-generation', String(generation)], { status });
  assert.match((await approve(seen, 1)).stderr, /catalog-generation-stale/);
  assert.deepEqual(await servedBy(node), []);
  await approve(await node.stamp(), 0);
  assert.deepEqual(await servedBy(node), ['a__send']);
});

test('a return to the approved definition is served, and one to an older is held', async (t) => {
  const { box, node, change } = await servePinned(t);
  await change();
  await change(original);
  assert.deepEqual(await heldBy(node), []);
  await change();
  await box.run(['approve', 'a']);
  await change(original);
  assert.deepEqual(await heldBy(node), ['old', 'send']);
});

test('holds and approvals survive a restart and a changed entry, and go with the pin', async (t) => {
  const { box, servers, change } = await servePinned(t);
  await change();
  await box.run(['approve', 'a', 'fresh']);
  const node = await restart(box);
  const importWith = (keys) =>
    box.run(['import', writeTeam(box, { servers: { a: { ...servers.a, ...keys } } })]);
  assert.deepEqual(await servedBy(node), ['a__announce', 'a__fresh']);
  await importWith({ env: { EDITION: '2' } });
  assert.deepEqual(await servedBy(node), ['a__announce', 'a__fresh']);
  await importWith({ pin: false });
  await until('the held tool is served', async () => (await servedBy(node)).includes('a__send'));
});

test('a held tool that a profile denies looks as if it did not exist', async (t) => {
  const profiles = { guest: { deny: ['a__send'], role: 'viewer' } };
  const { node, change } = await servePinned(t, { profiles });
  await change();
  const token = await tokenFor(node, 'guest');
  assert.equal((await node.http('POST', '/api/tools/a__send', { token })).status, 404);
  const [{ left_out: leftOut }] = (await node.http('GET', '/api/servers', { token })).json.servers;
  assert.deepEqual(namesOf(leftOut), ['fresh']);
});
