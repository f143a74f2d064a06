import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Node } from './node.js';
import { killTree, lockHolder, Program } from './processes.js';
import { until } from './wait.js';

export const repository = resolve(fileURLToPath(new URL('../../..', import.meta.url)));
export const fleetgate = realpathSync(process.env.FLEETGATE ?? join(repository, 'build/fleetgate'));

const anyPort = '127.0.0.1:0';

/** One test's home, data directory and processes. All of them end with the test. */
export class Sandbox {
  #programs = [];
  #nodes = [];
  #cleanups = [];

  constructor(test) {
    this.root = realpathSync(mkdtempSync(join(tmpdir(), 'fleetgate-')));
    this.home = this.directory('home');
    this.data = this.directory('data');
    this.env = { PATH: process.env.PATH, HOME: this.home, FLEETGATE_DATA_DIR: this.data };
    // Keeps a node that a command starts by itself off the default port, which may be a user's.
    this.write('data/settings.json', { listen: anyPort });
    test.after(() => this.#close());
  }

  path(name) {
    return resolve(this.root, name);
  }

  directory(name) {
    mkdirSync(this.path(name), { recursive: true });
    return this.path(name);
  }

  /** Writes text, or an object as JSON, and gives the file's path. */
  write(name, content = '', options = {}) {
    const path = this.path(name);
    this.directory(dirname(path));
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content), options);
    return path;
  }

  writeFleet(servers, name = 'fleet.json') {
    return this.write(name, { mcpServers: servers });
  }

  onClose(cleanup) {
    this.#cleanups.push(cleanup);
  }

  start(args, { command = fleetgate, cwd = this.home, env } = {}) {
    const program = new Program(command, args, { cwd, env: { ...this.env, ...env } });
    this.#programs.push(program);
    return program;
  }

  /** Runs a command to its end, which must come with the exit status `status`. */
  async run(args, { status = 0, input, ...options } = {}) {
    const program = this.start(args, options);
    program.child.stdin.end(input);
    await program.ended();
    const { stdout, stderr } = program;
    assert.equal(
      program.status,
      status,
      `${args.join(' ')}: ${program.status}\n${stdout}${stderr}`,
    );
    return { stdout, stderr };
  }

  async json([command, ...args], options) {
    const words = command === 'token' ? [command, ...args, '--json'] : [command, '--json', ...args];
    return JSON.parse((await this.run(words, options)).stdout);
  }

  async createToken(name) {
    return (await this.run(['token', 'create', name])).stdout.trim();
  }

  /** Starts a node, and returns as soon as it listens. */
  async listen(args = [], { address = anyPort, ...options } = {}) {
    const program = this.start(['serve', '--listen', address, ...args], options);
    const [, origin] = await until('the node listens', () => {
      assert.ok(!program.hasEnded, program.stderr);
      return program.stderr.match(/listening on (https?:\S+)\/mcp/);
    });
    this.node = new Node(program, origin, this.data);
    this.#nodes.push(program);
    return this.node;
  }

  /** Starts a node with these entries, and returns when each has listed or failed. */
  async serve(servers, { args = [], ...options } = {}) {
    const node = await this.listen(['--import', this.writeFleet(servers), ...args], options);
    for (const name of Object.keys(servers)) await node.probed(name);
    return node;
  }

  /** The process of this data directory's node, whoever started it. */
  get nodePid() {
    return lockHolder(join(this.data, 'node.lock'));
  }

  async #close() {
    const crashed = this.#nodes.find(({ status }) => ![undefined, 0, 'SIGKILL'].includes(status));
    await Promise.allSettled(this.#cleanups.map(async (cleanup) => cleanup()));
    for (const { child } of this.#programs.toReversed())
      if (child.exitCode === null && child.signalCode === null) await killTree(child.pid);
    const detached = this.nodePid;
    if (detached) await killTree(detached);
    rmSync(this.root, { recursive: true, maxRetries: 5 });
    if (crashed) assert.fail(`the node ended with ${crashed.status}\n${crashed.stderr}`);
  }
}
