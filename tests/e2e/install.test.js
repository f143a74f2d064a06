import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { fleetgate, repository, Sandbox } from './support/sandbox.js';
import { quick } from './support/servers.js';

const build = dirname(fleetgate);
const skip = !existsSync(join(build, 'cmake_install.cmake')) && 'the program is in no build';

async function install(t) {
  const box = new Sandbox(t);
  const prefix = box.path('prefix');
  const args = ['--install', build, '--component', 'fleetgate', '--prefix', prefix];
  await box.run(args, { command: 'cmake' });
  box.env.PATH = `${prefix}/bin:${box.env.PATH}`;
  return { box, prefix, run: (args) => box.run(args, { command: `${prefix}/bin/fleetgate` }) };
}

test('the installed program imports a config and serves a call', { skip }, async (t) => {
  const { box, prefix, run } = await install(t);
  await run(['import', box.writeFleet({ clock: quick(box.path('journal')) })]);
  assert.equal((await run(['call', 'clock__punch', '{"ticket":"t-1"}'])).stdout, 't-1\n');
  const { stdout } = await run(['connect', 'cursor']);
  assert.ok(stdout.includes(`${prefix}/bin/fleetgate`) && !stdout.includes(repository), stdout);
});

test('the man page has no faults, and has each command and setting', { skip }, async (t) => {
  const { box, prefix, run } = await install(t);
  const args = ['-man', '-ww', '-Tascii', '-P-cbou', `${prefix}/share/man/man1/fleetgate.1`];
  const { stdout: page, stderr } = await box.run(args, { command: 'groff' });
  assert.equal(stderr, '');
  const commands = (await run(['--help'])).stdout.match(/(?<=^ {2})[a-z]+/gm);
  const options = (await run(['serve', '--help'])).stdout.match(/(?<=^ {2})--[a-z-]+/gm);
  assert.ok(commands.includes('backup') && options.includes('--etcd'));
  for (const text of [...commands.map((name) => `fleetgate ${name}\n`), ...options])
    assert.ok(page.includes(text), text);
});

test('bash completes commands, options and values, and else file names', { skip }, async (t) => {
  const { box, prefix } = await install(t);
  const script = `source ${prefix}/share/bash-completion/completions/fleetgate
    [[ $(complete -p fleetgate) =~ -o\\ default\\ -F\\ ([^ ]+) ]] || exit 1
    COMP_WORDS=(fleetgate "$@") COMP_CWORD=$#
    \${BASH_REMATCH[1]} fleetgate "\${!#}"
    echo "\${#COMPREPLY[@]}" "\${COMPREPLY[@]}"`;
  for (const [words, expected] of [
    [['ba'], ['backup']],
    [
      ['token', ''],
      ['create', 'list', 'revoke'],
    ],
    [
      ['serve', '--tls'],
      ['--tls-cert', '--tls-key'],
    ],
    [
      ['serve', '--log-format', ''],
      ['text', 'json'],
    ],
    [
      ['--data-dir', 'token', 'connect', 'cla'],
      ['claude-code', 'claude-desktop'],
    ],
    [['import', ''], []],
    [['serve', '--config', ''], []],
  ]) {
    const { stdout } = await box.run(['-c', script, '-', ...words], { command: 'bash' });
    const [count, ...found] = stdout.trim().split(' ');
    assert.deepEqual([Number(count), found.sort()], [expected.length, expected.sort()]);
  }
});
