import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { failureOf, namesOf } from './support/clients.js';
import { idsOf } from './support/graph.js';
import { User } from './support/logins.js';
import { repository, Sandbox } from './support/sandbox.js';
import { restart, storedFiles } from './support/team.js';
import { until } from './support/wait.js';

const stores = join(repository, 'tests/stores');
const formats = readdirSync(stores).filter((name) => /^\d+$/.test(name));
const factsOf = (format) => JSON.parse(readFileSync(join(stores, format, 'facts.json'), 'utf8'));

function copy(box, ...paths) {
  for (const path of paths)
    cpSync(join(stores, path), join(box.data, path.split('/').at(-1)), { recursive: true });
}

/** Uses each thing that tests/stores/make.js puts in both a store and its backup. */
async function assertWhole(box, facts, exported) {
  const { node } = box;
  assert.deepEqual(await box.json(['export', '--secrets']), exported);
  assert.deepEqual((await box.json(['token', 'list'])).tokens, facts.tokens);
  const [owner, cook] = [new User(box, 'owner', node.token), new User(box, 'cook', facts.cook)];
  assert.equal(await owner.text('n__key'), 'of-the-entry');
  assert.equal(await cook.text('keyed__key'), 'of-the-cook');
  assert.ok(!(await cook.toolNames()).includes('n__key'));
  assert.equal(await owner.text('pinned__key'), 'pinned');
  assert.equal(failureOf(await owner.call('pinned__held')).code, 'tool-quarantined');
  assert.equal((await node.http('POST', '/api/widgets/card')).json.content[0].text, 'of-the-entry');

  const { tools, resources, templates, prompts, protocol_version } = await node.server('notes');
  assert.deepEqual([tools, resources, templates, prompts], [1, 1, 1, 1]);
  assert.equal(protocol_version, '2025-11-25');
  assert.ok(namesOf((await node.mcp('prompts/list')).json.result.prompts).includes('n__greet'));
  assert.ok((await node.fleet()).servers.some(({ id }) => /^till@.*\/shop$/.test(id)));
  await until('the graph has the device', async () =>
    idsOf((await node.http('GET', '/graph')).json).includes('device:disk'),
  );
}

for (const format of formats) {
  test(`a store of format ${format} is served whole, and takes changes`, async (t) => {
    const box = new Sandbox(t);
    const facts = factsOf(format);
    copy(box, `${format}/store`, `${format}/secret.key`);
    const node = await box.listen();
    assert.deepEqual(await node.stamp(), facts.store.stamp);
    const cook = new User(box, 'cook', facts.cook);
    assert.deepEqual(await cook.logins(), facts.store.logins);
    assert.ok((await cook.toolNames()).includes('wiki__of_cook'));
    await assertWhole(box, facts, facts.store.export);

    for (const name of ['wiki', 'leased']) await box.run(['remove', name]);
    await restart(box);
    await assertWhole(box, facts, facts.backup.export);
  });

  test(`a backup of format ${format} is restored whole`, async (t) => {
    const box = new Sandbox(t);
    const facts = factsOf(format);
    await box.listen();
    const [file, key] = ['fleet.backup', 'secret.key'].map((name) => join(stores, format, name));
    await box.run(['restore', file, '--secret-key-file', key]);
    await assertWhole(box, facts, facts.backup.export);
  });
}

test('the format that the program writes has its store among the fixtures', async (t) => {
  const node = await new Sandbox(t).listen();
  const [, format] = (await node.http('GET', '/api/backup')).text.match(/^Fleetgate backup (\d+)/);
  assert.ok(formats.includes(format), `make tests/stores/${format}`);
});

test('a store of a later format is refused, and no byte of it changes', async (t) => {
  const box = new Sandbox(t);
  copy(box, 'later/store', '1/secret.key');
  const files = () => storedFiles({ data: join(box.data, 'store') });
  const before = files();
  const restore = ['restore', join(stores, '1/fleet.backup')];
  for (const command of [['serve', '--listen', '127.0.0.1:0'], restore]) {
    const { stderr } = await box.run(command, { status: 1 });
    assert.match(stderr, /its format is 999.*upgrade/);
    assert.deepEqual(files(), before);
  }
});
