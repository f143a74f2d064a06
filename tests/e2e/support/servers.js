import { once } from 'node:events';
import { readFileSync, renameSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { join } from 'node:path';
import { repository } from './sandbox.js';
import { until } from './wait.js';

const runByNode = (file, ...args) => ({ command: 'node', args: [join(repository, file), ...args] });

/** The entry of an official reference server. */
export function reference(name, ...args) {
  return runByNode(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, ...args);
}

export function referenceFleet(box) {
  return {
    everything: reference('everything'),
    filesystem: reference('filesystem', '${workspaceFolder}'),
    memory: { ...reference('memory'), env: { MEMORY_FILE_PATH: box.path('memory.jsonl') } },
  };
}

/** The entry of a well-behaved stdio server that speaks only this era. */
export function sdkServer(era) {
  return runByNode('tests/e2e/servers/sdk-stdio.js', era);
}

/** The entry of a server that starts at once; servers/quick.sh says what it does. */
export function quick(journalFile) {
  return { command: 'bash', args: [join(repository, 'tests/e2e/servers/quick.sh'), journalFile] };
}

/** `entry`, under the processes of servers/stubborn.sh, which write their ids to `pidFile`. */
export function stubborn(pidFile, { command, args }) {
  const script = join(repository, 'tests/e2e/servers/stubborn.sh');
  return { command: 'bash', args: [script, pidFile, command, ...args] };
}

/** A stdio server that follows a script; servers/scripted.js says what one can hold. */
export class Scripted {
  #box;
  #scriptFile;
  #journalFile;

  constructor(box, name, script = {}) {
    this.#box = box;
    this.#scriptFile = box.write(`scripts/${name}.json`, script);
    this.#journalFile = box.write(`scripts/${name}.journal`);
    this.entry = runByNode(
      'tests/e2e/servers/scripted-stdio.js',
      this.#scriptFile,
      this.#journalFile,
    );
  }

  /** Takes effect in running processes too. */
  rewrite(script) {
    renameSync(this.#box.write(`${this.#scriptFile}.new`, script), this.#scriptFile);
  }

  /** What all its processes have seen, in order: `start`, a method, or `call TOOL`. */
  get journal() {
    return readFileSync(this.#journalFile, 'utf8').split('\n').slice(0, -1);
  }

  count(event) {
    return this.journal.filter((seen) => seen === event).length;
  }

  sees(event, times = 1) {
    return until(`the server sees ${event} ${times} times`, () => this.count(event) >= times);
  }
}

/** The entry of a scripted server that the test need not watch. */
export function scripted(box, name, script) {
  return new Scripted(box, name, script).entry;
}

/** Writes a program of this name that runs `entry` with the arguments that it is given. */
export function writeLauncher(box, name, { command, args }) {
  const words = [command, ...args].map((word) => `'${word}'`).join(' ');
  box.write(name, `#!/bin/sh\nexec ${words} "$@"\n`, { mode: 0o755 });
}

/** Serves `handler` on a loopback port until the test ends, and records each request. */
export async function remote(box, handler, tls) {
  const requests = [];
  const server = (tls ? https : http).createServer({ ...tls }, (request, response) => {
    const { method, url, headers, socket } = request;
    requests.push({ method, url, headers, connection: socket.remotePort });
    handler(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.onClose(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}/mcp`, port, requests };
}
