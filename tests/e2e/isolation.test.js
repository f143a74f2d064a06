import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { connect, eras, expectNotices } from './support/clients.js';
import { isAlive } from './support/processes.js';
import { Sandbox } from './support/sandbox.js';
import { reference, Scripted, scripted } from './support/servers.js';
import { until } from './support/wait.js';

const pidFor = async (client, server = 'a') => (await client.json(`${server}__whoami`)).pid;

async function assertConfined(client, own, other) {
  assert.equal(await client.text('fs__read_text_file', { path: `${own}/name.txt` }), own);
  for (const tool of ['fs__read_text_file', 'fs__write_file']) {
    const refused = await client.call(tool, { path: `${other}/name.txt`, content: 'crossed' });
    assert.equal(refused.isError, true);
    assert.match(refused.content[0].text, /outside allowed directories/);
  }
}

/** Two folders, each with a file that holds the folder's path. */
function twoFolders(box) {
  const folders = [box.directory('north'), box.directory('south side')];
  for (const folder of folders) box.write(`${folder}/name.txt`, folder);
  return folders;
}

for (const era of eras)
  test(`${era} stdio clients in two folders each reach only their own`, async (t) => {
    const box = new Sandbox(t);
    const [north, south] = twoFolders(box);
    await box.serve({ fs: reference('filesystem', '${workspaceFolder}') });
    const open = (cwd) => connect(box, { era, over: 'stdio', cwd });
    const [inNorth, inSouth] = await Promise.all([open(north), open(south)]);
    await Promise.all([
      assertConfined(inNorth, north, south),
      assertConfined(inSouth, south, north),
    ]);
  });

test('HTTP clients with different roots each reach only their own', async (t) => {
  const box = new Sandbox(t);
  const [north, south] = twoFolders(box);
  await box.serve({ fs: reference('filesystem', box.home) });
  const open = (root) => connect(box, { roots: [root] });
  const [inNorth, inSouth] = await Promise.all([open(north), open(south)]);
  for (const [client, own, other] of [
    [inNorth, north, south],
    [inSouth, south, north],
  ]) {
    await takesRoot(client, 'fs', own);
    await assertConfined(client, own, other);
  }
});

/** The filesystem server applies its roots in the background, and does not say when. */
function takesRoot(client, server, root) {
  return until(`${server} takes ${root}`, async () => {
    const allowed = await client.text(`${server}__list_allowed_directories`);
    return allowed === `Allowed directories:\n${root}`;
  });
}

test("a named token's roots widen a local server only if its entry allows that", async (t) => {
  const box = new Sandbox(t);
  const [north, south] = twoFolders(box);
  const entry = reference('filesystem', north);
  await box.serve({ fs: entry, trusting: { ...entry, roots: true } });
  const guest = await connect(box, { token: await box.createToken('guest'), roots: [south] });
  await assertConfined(guest, north, south);
  await takesRoot(guest, 'trusting', south);
  await assertConfined(guest, north, south);
});

test('a server that is shared between workspaces gets no roots, even from the owner', async (t) => {
  const box = new Sandbox(t);
  const [north, south] = twoFolders(box);
  await box.serve({ fs: { ...reference('filesystem', north), isolation: 'shared' } });
  await assertConfined(await connect(box, { roots: [south] }), north, south);
});

test('each isolation mode shares a process among the callers that it names', async (t) => {
  const box = new Sandbox(t);
  const [north, south] = twoFolders(box);
  const entry = scripted(box, 'a');
  await box.serve({
    workspace: entry,
    principal: { ...entry, isolation: 'principal' },
    shared: { ...entry, isolation: 'shared' },
    session: { ...entry, isolation: 'session' },
  });
  const token = await box.createToken('guest');
  const callers = {
    north: await connect(box, { over: 'stdio', cwd: north }),
    alsoNorth: await connect(box, { over: 'stdio', cwd: north, era: 'modern' }),
    south: await connect(box, { over: 'stdio', cwd: south }),
    guest: await connect(box, { token }),
    stateless: await connect(box, { token, era: 'modern' }),
    alsoStateless: await connect(box, { token, era: 'modern' }),
  };

  for (const [mode, expected] of Object.entries({
    workspace: ['north alsoNorth', 'south', 'guest stateless alsoStateless'],
    principal: ['north alsoNorth south', 'guest stateless alsoStateless'],
    shared: ['north alsoNorth south guest stateless alsoStateless'],
    session: ['north', 'alsoNorth', 'south', 'guest', 'stateless alsoStateless'],
  }))
    await t.test(`${mode}: ${expected.join(' | ')}`, async () => {
      const sharers = new Map();
      for (const [name, client] of Object.entries(callers)) {
        const pid = await pidFor(client, mode);
        sharers.set(pid, [...(sharers.get(pid) ?? []), name]);
      }
      assert.deepEqual(
        [...sharers.values()].map((names) => names.join(' ')),
        expected,
      );
    });
});

test('two clients in one folder share one process, which stops when the last has left', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve({ a: scripted(box, 'a') });
  const place = { over: 'stdio', cwd: box.directory('project') };
  const [first, second] = await Promise.all([connect(box, place), connect(box, place)]);
  const [pid, secondPid] = await Promise.all([pidFor(first), pidFor(second)]);
  assert.equal(secondPid, pid);
  assert.equal((await node.server('a')).children, 1);

  await first.close();
  assert.equal(await pidFor(second), pid);
  await second.close();
  await until('the process ends', () => !existsSync(`/proc/${pid}`));
  assert.equal((await node.server('a')).children, 0);
});

test('ending an HTTP session stops its process, and its id then gets 404', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve({ a: scripted(box, 'a') });
  const client = await connect(box);
  const headers = { 'mcp-session-id': client.transport.sessionId };
  const pid = await pidFor(client);
  await client.close();
  await until('the process ends', () => !isAlive(pid));
  const body = { jsonrpc: '2.0', id: 1, method: 'ping' };
  assert.equal((await node.http('POST', '/mcp', { headers, body })).status, 404);
});

for (const era of eras)
  test(`what a ${era} client adds to a server's lists stays unseen by other principals`, async (t) => {
    const box = new Sandbox(t);
    await box.serve({ everything: reference('everything') });
    const open = async (name) => connect(box, { era, token: await box.createToken(name) });
    const [ada, bob, owner] = [await open('ada'), await open('bob'), await connect(box, { era })];
    const uri = 'demo://resource/session/diary.gz';
    const sees = async ({ sdk }) =>
      (await sdk.listResources()).resources.some((it) => it.uri === uri);
    await ada.listen();
    await bob.text('everything__echo', { message: 'starts a process of his own' });

    await expectNotices([ada], ['resources'], () =>
      ada.call('everything__gzip-file-as-resource', { name: 'diary.gz', data: 'data:,dear diary' }),
    );
    assert.equal(await sees(ada), true);
    const [{ blob }] = (await ada.sdk.readResource({ uri })).contents;
    assert.equal(gunzipSync(Buffer.from(blob, 'base64')).toString(), 'dear diary');

    await box.run(['refresh']);
    assert.deepEqual([await sees(ada), await sees(bob), await sees(owner)], [true, false, false]);
    for (const other of [bob, owner])
      await assert.rejects(other.sdk.readResource({ uri }), { message: /diary\.gz not found/ });
  });

test('a session id is useless with another token', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve({ a: scripted(box, 'a') });
  const [ada, bob] = [await box.createToken('ada'), await box.createToken('bob')];
  const headers = await node.openSession(ada);
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/list' };

  for (const token of [bob, node.token]) {
    assert.equal((await node.http('POST', '/mcp', { token, headers, body })).status, 404);
    assert.equal((await node.http('GET', '/mcp', { token, headers })).status, 404);
    assert.equal((await node.http('DELETE', '/mcp', { token, headers })).status, 404);
  }
  const listed = await node.http('POST', '/mcp', { token: ada, headers, body });
  assert.equal(listed.json.result.tools.length, 2);
});

test('revoking a token ends its sessions and processes, and leaves the others', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve({ a: scripted(box, 'a') });
  const [ada, bob] = [await box.createToken('ada'), await box.createToken('bob')];
  const adasClients = await Promise.all(eras.map((era) => connect(box, { era, token: ada })));
  const bobsClient = await connect(box, { token: bob });
  const adasPids = await Promise.all(adasClients.map((client) => pidFor(client)));
  const bobsPid = await pidFor(bobsClient);
  const headers = await node.openSession(ada);

  await box.run(['token', 'revoke', 'ada']);
  assert.equal((await node.mcp('tools/list', { token: ada })).status, 401);
  for (const client of adasClients) await assert.rejects(client.call('a__whoami'));
  await until('her processes end', () => !adasPids.some(isAlive));
  assert.equal(await pidFor(bobsClient), bobsPid);

  const token = await box.createToken('ada');
  const body = { jsonrpc: '2.0', id: 1, method: 'ping' };
  assert.equal((await node.http('POST', '/mcp', { token, headers, body })).status, 404);
  assert.equal((await node.mcp('tools/list', { token: ada })).status, 401);
});

test("a workspace keeps its own list when its principal's equal one goes", async (t) => {
  const box = new Sandbox(t);
  const a = new Scripted(box, 'a', { tools: ['announce'] });
  const node = await box.serve({ a: a.entry });
  a.rewrite({ tools: ['announce', 'fresh'] });
  const overHttp = await connect(box);
  const inProject = await connect(box, { over: 'stdio', cwd: box.directory('project') });
  for (const client of [overHttp, inProject]) {
    await client.text('a__announce');
    assert.deepEqual(await client.toolNames(), ['a__announce', 'a__fresh']);
  }
  await overHttp.close();
  await until("the principal's list has gone", async () => (await node.server('a')).tools === 1);
  await until('the workspace has its own', async () => (await inProject.toolNames()).length === 2);
});
