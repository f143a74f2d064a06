import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { Node } from './support/node.js';
import { repository, Sandbox } from './support/sandbox.js';
import { quick, remote } from './support/servers.js';
import { until } from './support/wait.js';

const hosts = ['flag', 'variable', 'file'];
const urlOf = (host) => `http://${host}.example`;
const remembered = (box) => JSON.parse(readFileSync(join(box.data, 'settings.json'), 'utf8'));

/** The one of `hosts` that the node takes for its public name. */
async function publicHostOf(node) {
  for (const host of hosts) {
    const { status } = await node.http('GET', '/healthz', { headers: { host: `${host}.example` } });
    if (status === 200) return host;
  }
}

async function isAnonymous(node) {
  return (await node.mcp('tools/list', { token: null })).status === 200;
}

/** Gives what `look` says of a node that is started so. */
async function withNode(box, args, options, look) {
  const node = await box.listen(args, options);
  const seen = await look(node);
  await box.run(['stop']);
  await node.program.ended();
  return seen;
}

async function refusal(box, args, env) {
  const { stderr } = await box.run(['serve', '--listen', '127.0.0.1:0', ...args], {
    status: 2,
    env,
  });
  assert.ok(!existsSync(join(box.data, 'store')), 'it has begun to serve');
  return stderr;
}

test('a flag wins over a variable, and that over the file', async (t) => {
  const box = new Sandbox(t);
  const file = ['--config', box.write('a.toml', `public_url = "${urlOf('file')}"`)];
  const flag = ['--public-url', urlOf('flag')];
  const env = { FLEETGATE_PUBLIC_URL: urlOf('variable') };
  for (const [args, variables, winner] of [
    [[...file, ...flag], env, 'flag'],
    [[...flag, ...file], {}, 'flag'],
    [file, env, 'variable'],
    [[], env, 'variable'],
    [file, { FLEETGATE_PUBLIC_URL: '' }, 'file'],
    [[], { FLEETGATE_CONFIG: file[1] }, 'file'],
    [file, { FLEETGATE_CONFIG: box.path('missing.toml') }, 'file'],
    [[], {}, undefined],
  ]) {
    const seen = await withNode(box, args, { env: variables }, publicHostOf);
    assert.equal(seen, winner, JSON.stringify([args, variables]));
  }
});

test('a switch is turned on and off by each source', async (t) => {
  const box = new Sandbox(t);
  const [on, off] = [true, false].map((value) => [
    '--config',
    box.write(`${value}.toml`, `anonymous = ${value}`),
  ]);
  for (const [args, variable, expected] of [
    [on, '', true],
    [off, '', false],
    [off, 'true', true],
    [on, 'false', false],
    [on, '0', false],
    [['--anonymous'], 'false', true],
    [['--anonymous=false', ...on], 'true', false],
  ]) {
    const seen = await withNode(box, args, { env: { FLEETGATE_ANONYMOUS: variable } }, isAnonymous);
    assert.equal(seen, expected, `${args} ${variable}`);
  }
});

test('a list is the same as flags, a variable, a key, a table or JSON', async (t) => {
  const box = new Sandbox(t);
  const issuer = (await remote(box, (_, response) => response.writeHead(503).end())).url;
  const config = (name, content) => [['--config', box.write(name, content)]];
  const scopesOf = async (node) =>
    (await node.http('GET', '/.well-known/oauth-protected-resource')).json.scopes_supported;
  for (const [args, env] of [
    [['--oidc-issuer', issuer, '--oidc-scope', 'a', '--oidc-scope', 'b']],
    [['--oidc-issuer', issuer], { FLEETGATE_OIDC_SCOPE: 'a,b' }],
    [['--oidc-scope', 'a', '--oidc-scope', 'b'], { FLEETGATE_OIDC_ISSUER: issuer }],
    config('keys.toml', `oidc_issuer = "${issuer}"\noidc-scope = ["a", "b"]`),
    config('table.toml', `[oidc]\nissuer = "${issuer}"\nscope = ["a", "b"]`),
    config('settings.json', { oidc: { issuer, scope: ['a', 'b'] } }),
  ])
    assert.deepEqual(await withNode(box, args, { env }, scopesOf), ['a', 'b'], String(args));
});

test('an unknown key is named with its file, and an unknown variable is ignored', async (t) => {
  const box = new Sandbox(t);
  for (const [text, cause] of [
    ['max_childs = 3', /no setting "max_childs"/],
    ['[oidc]\nisuer = "x"', /no setting "oidc_isuer"/],
    ['detach = true', /no setting "detach"/],
    ['data_dir = "here"', /"data_dir".*FLEETGATE_DATA_DIR/],
    ['audit_days = 1\n[audit]\ndays = 2', /"audit_days" is set twice/],
    ['[mcp_servers.a]\ncommand = "a"', /--import/],
  ]) {
    const file = box.write('a.toml', text);
    const message = await refusal(box, ['--config', file]);
    assert.match(message, cause);
    assert.ok(message.includes(file), message);
  }
  const node = await box.listen([], { env: { FLEETGATE_PORT: 'tcp://10.0.0.1:7337' } });
  assert.equal((await node.http('GET', '/healthz')).status, 200);
});

test('a bad value is named with its source', async (t) => {
  const box = new Sandbox(t);
  for (const [text, cause] of [
    ['max_children = 0', /a\.toml.*max.children/],
    ['max_children = "many"', /a\.toml.*max.children.*many/],
    ['max_children = 1.5', /max.children.*no whole number/],
    ['max_children = [1, 2]', /a\.toml.*max_children.*no list/],
    ['tools = "few"', /a\.toml.*tools.*few/],
    ['anonymous = "perhaps"', /a\.toml.*anonymous/],
    ['tls_cert = "a.pem"', /tls.cert.*tls.key/],
    ['\ntools = ', /a\.toml.*\b2\b/],
  ])
    assert.match(await refusal(box, ['--config', box.write('a.toml', text)]), cause);
  assert.match(await refusal(box, [], { FLEETGATE_AUDIT_DAYS: '-1' }), /FLEETGATE_AUDIT_DAYS/);
  assert.match(await refusal(box, [], { FLEETGATE_ANONYMOUS: 'perhaps' }), /FLEETGATE_ANONYMOUS/);
  assert.match(await refusal(box, ['--config', 'missing.toml']), /missing\.toml/);
});

test('a path in the file is relative to the file, and any other to the directory', async (t) => {
  const box = new Sandbox(t);
  const key = `${Buffer.alloc(32, 1).toString('base64')}\n`;
  const [beside, atHome] = [box.write('etc/own.key', key), box.write('home/own.key', key)];
  box.writeFleet({ clock: quick(box.path('journal')) }, 'etc/fleet.json');
  box.write('etc/a.toml', 'secret_key_file = "own.key"\nimport = ["fleet.json"]');
  box.write('etc/b.toml', 'secret_key_file = "~/own.key"');
  async function keyOf(node) {
    assert.equal((await node.probed('clock')).tools, 1);
    return resolve((await box.json(['backup', box.path('backup')])).secret_key_file);
  }
  assert.equal(await withNode(box, ['--config', '../etc/a.toml'], {}, keyOf), beside);
  assert.equal(await withNode(box, ['--config', '../etc/b.toml'], {}, keyOf), atHome);
  const env = { FLEETGATE_SECRET_KEY_FILE: 'own.key' };
  assert.equal(await withNode(box, ['--config', '../etc/a.toml'], { env }, keyOf), atHome);
  assert.ok(!existsSync(join(box.data, 'secret.key')));
});

test('a node in the background has the settings of the last one, but imports nothing', async (t) => {
  const box = new Sandbox(t);
  box.write('home/own.key', Buffer.alloc(32, 1).toString('base64'));
  const fleet = box.writeFleet({ once: quick(box.path('journal')) });
  const file = box.write('a.toml', `public_url = "${urlOf('file')}"\nimport = ["${fleet}"]`);
  const args = ['--config', file, '--secret-key-file', 'own.key'];
  await withNode(box, args, { env: { FLEETGATE_TOOLS: 'search' } }, async (node) => {
    await node.probed('once');
    await box.run(['remove', 'once']);
  });
  const given = remembered(box);

  await box.run(['import', box.writeFleet({ later: quick(box.path('journal')) }, 'later.json')], {
    cwd: box.root,
  });
  const [origin] = await until('the node logs its address', () =>
    readFileSync(join(box.data, 'node.log'), 'utf8').match(/http:\/\/127\.0\.0\.1:\d+/),
  );
  const node = new Node(undefined, origin, box.data);
  assert.equal(await publicHostOf(node), 'file');
  assert.match((await node.mcp('tools/list')).text, /"find_tools"/);
  assert.deepEqual(
    (await node.fleet()).servers.map(({ id }) => id),
    ['later'],
  );
  assert.deepEqual(remembered(box), given);
});

test('the example serves as it is, and each key that it shows is a setting', async (t) => {
  const box = new Sandbox(t);
  const example = join(repository, 'conf/settings.toml');
  // Settings are checked before any is used, and the missing file to import then ends the command.
  const text = readFileSync(example, 'utf8').replaceAll(/^#(?=\w)/gm, '');
  const { stderr } = await box.run(['serve', '--config', box.write('a.toml', text)], { status: 1 });
  assert.ok(stderr.includes(box.path('fleet.json')), stderr);
  assert.equal(await withNode(box, ['--config', example], {}, isAnonymous), false);
});
