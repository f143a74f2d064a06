import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readdirSync, renameSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { certificate } from './support/certificates.js';
import { connect, failureOf } from './support/clients.js';
import { childrenOf, descendantsOf, nameOf } from './support/processes.js';
import { fleetgate, Sandbox } from './support/sandbox.js';
import { Scripted, scripted } from './support/servers.js';
import { namespaceObstacle, restart, serveTeam, Session } from './support/team.js';

const script = { tools: ['cat', 'ls', 'open', 'dial', 'whoami'] };

function testWithNamespaces(name, body) {
  test(name, async (t) => {
    const box = new Sandbox(t);
    const obstacle = await namespaceObstacle(box);
    return obstacle ? t.skip(obstacle) : body(box, t);
  });
}

/** Runs a tool of the child that serves this token, and gives its `value` or `error`. */
async function childOf(node, token, server = 'a') {
  const session = await Session.open(node, token);
  return async (tool, path) => {
    const params = { name: `${server}__${tool}`, arguments: { path } };
    return JSON.parse((await session.result('tools/call', params)).content[0].text);
  };
}

/** What a child gets of the node's files, under a path that leads to the data directory. */
async function reachOf(child, data) {
  return {
    files: (await child('ls', data)).value?.length > 0,
    token: Boolean((await child('cat', `${data}/owner.token`)).value),
    store: Boolean((await child('cat', `${data}/store/CURRENT`)).value),
    socket: (await child('dial', `${data}/node.sock`)).value === 'connected',
  };
}

const nothing = { files: false, token: false, store: false, socket: false };
const everything = { files: true, token: true, store: true, socket: true };

testWithNamespaces(
  "a token's child cannot reach the data directory, and the owner's can",
  async (box) => {
    const node = await box.serve({ a: scripted(box, 'a', script) });
    const guests = await childOf(node, await box.createToken('guest'));
    assert.deepEqual(await reachOf(guests, box.data), nothing);
    assert.deepEqual(await guests('cat', box.write('notes', 'ahoy')), { value: 'ahoy' });
    assert.deepEqual(await reachOf(await childOf(node), box.data), everything);
  },
);

testWithNamespaces('a shared child is confined even for the owner', async (box) => {
  const node = await box.serve({ a: { ...scripted(box, 'a', script), isolation: 'shared' } });
  assert.deepEqual(await reachOf(await childOf(node), box.data), nothing);
});

testWithNamespaces('a child that starts in the data directory finds it empty', async (box) => {
  const node = await box.serve({ a: { ...scripted(box, 'a', script), cwd: box.data } });
  assert.deepEqual(
    await reachOf(await childOf(node, await box.createToken('guest')), '.'),
    nothing,
  );
});

testWithNamespaces('a data directory that is named through a link is hidden too', async (box) => {
  symlinkSync(box.data, box.path('link'));
  box.env.FLEETGATE_DATA_DIR = box.path('link');
  const node = await box.serve({ a: scripted(box, 'a', script) });
  const guests = await childOf(node, await box.createToken('guest'));
  for (const path of [box.data, box.path('link')])
    assert.deepEqual(await reachOf(guests, path), nothing);
});

testWithNamespaces('a data directory stays hidden when one above it is renamed', async (box) => {
  box.directory('before');
  renameSync(box.data, box.path('before/data'));
  box.data = box.env.FLEETGATE_DATA_DIR = box.path('before/data');
  const node = await box.serve({ a: scripted(box, 'a', script) });
  const [early, late] = [await box.createToken('early'), await box.createToken('late')];
  const running = await childOf(node, early);
  await running('whoami');
  renameSync(box.path('before'), box.path('after'));
  for (const child of [running, await childOf(node, late)])
    assert.deepEqual(await reachOf(child, box.path('after/data')), nothing);
  assert.deepEqual(await reachOf(await childOf(node), box.path('after/data')), everything);
});

testWithNamespaces('key files outside the data directory read as empty', async (box) => {
  await box.serve({ a: scripted(box, 'a', script) });
  const token = await box.createToken('guest');
  const { file, keyFile, tls } = await certificate(box, 'node', { subject: 'IP:127.0.0.1' });
  const storeKey = box.path('store.key');
  renameSync(box.path('data/secret.key'), storeKey);
  const args = ['--secret-key-file', storeKey, '--tls-cert', file, '--tls-key', keyFile];
  const node = Object.assign(await restart(box, args), { ca: tls.cert });
  const [guests, owners] = [await childOf(node, token), await childOf(node)];
  for (const path of [storeKey, keyFile]) {
    assert.deepEqual(await guests('cat', path), { value: '' });
    assert.ok((await owners('cat', path)).value);
  }
});

testWithNamespaces(
  "/proc shows a confined child nothing of the node or of others' children",
  async (box) => {
    const env = { PASSWORD: randomBytes(8).toString('hex') };
    const node = await box.serve({
      a: scripted(box, 'a', script),
      b: { ...scripted(box, 'b', script), env },
    });
    const guests = await childOf(node, await box.createToken('guest'));
    const owners = await childOf(node, undefined, 'b');
    const others = await childOf(node, await box.createToken('other'), 'b');
    const [own, ...strangers] = await Promise.all(
      [guests, owners, others].map(async (child) => (await child('whoami')).pid),
    );
    assert.deepEqual(await reachOf(owners, `/proc/${strangers[0]}/root${box.data}`), everything);

    for (const pid of [node.pid, ...node.serverProcesses]) {
      assert.deepEqual(await reachOf(guests, `/proc/${pid}/root${box.data}`), nothing);
      // Its keeper shares its namespaces, and the next test says what that may hold.
      if (pid !== own && !childrenOf(pid).includes(own))
        assert.ok((await guests('open', `/proc/${pid}/mem`)).error, `memory of ${pid}`);
    }
    for (const pid of strangers) assert.ok((await guests('cat', `/proc/${pid}/environ`)).error);
    for (const fd of readdirSync(`/proc/${node.pid}/fd`))
      assert.ok((await guests('open', `/proc/${node.pid}/fd/${fd}`)).error, `descriptor ${fd}`);
  },
);

testWithNamespaces("no process shows a confined child the node's environment", async (box) => {
  // As when `serve --import` expands it for another server.
  const env = { PASSWORD: randomBytes(8).toString('hex') };
  const node = await box.serve({ a: scripted(box, 'a', script) }, { env });
  const guests = await childOf(node, await box.createToken('guest'));
  await guests('whoami');
  for (const pid of [node.pid, ...descendantsOf(node.pid)]) {
    const { value = '' } = await guests('cat', `/proc/${pid}/environ`);
    assert.ok(!value.includes(env.PASSWORD), `it is in the environment of ${nameOf(pid)}`);
  }
});

test('an unconfined server reaches all that its user can, for any caller', async (t) => {
  const box = new Sandbox(t);
  const node = await box.serve({ a: { ...scripted(box, 'a', script), unconfined: true } });
  const guests = await childOf(node, await box.createToken('guest'));
  assert.deepEqual(await reachOf(guests, box.data), everything);
});

/** Runs the node in a user namespace whose own limit allows no further ones. */
function withoutNamespaces(box) {
  const inside = 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$0" "$@"';
  const launcher = `#!/bin/sh\nexec unshare -Ur sh -c '${inside}' '${fleetgate}' "$@"\n`;
  return { command: box.write('launcher', launcher, { mode: 0o755 }) };
}

testWithNamespaces(
  'without user namespaces a server is refused to all but the owner',
  async (box, t) => {
    const options = withoutNamespaces(box);
    const trial = await box.start(['--help'], options).ended();
    if (trial.status !== 0) return t.skip(`cannot limit user namespaces: ${trial.stderr.trim()}`);
    const [a, shared] = [new Scripted(box, 'a'), new Scripted(box, 'shared')];
    const servers = {
      a: a.entry,
      shared: { ...shared.entry, isolation: 'shared' },
      open: { ...scripted(box, 'open'), unconfined: true },
    };
    await serveTeam(box, { servers, options });
    const [owner, guest] = [
      await connect(box),
      await connect(box, { token: await box.createToken('guest') }),
    ];
    for (const [name, server] of Object.entries({ a, shared })) {
      assert.equal(await owner.text(`${name}__echo`, { text: 'ahoy' }), 'ahoy');
      const { code, delivered, message } = failureOf(await guest.call(`${name}__echo`));
      assert.deepEqual([code, delivered], ['child-unavailable', false]);
      assert.match(message, /user namespaces.*"unconfined"/);
      assert.equal(server.count('call echo'), 1);
    }
    assert.equal(await guest.text('open__echo', { text: 'ahoy' }), 'ahoy');
  },
);
