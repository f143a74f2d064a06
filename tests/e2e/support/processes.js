import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { until } from './wait.js';

/** A program that a test started, with all that it has written so far. */
export class Program {
  stdout = '';
  stderr = '';
  /** Its exit status or the signal's name, once it has ended and its output is complete. */
  status;

  constructor(command, args, options) {
    this.child = spawn(command, args, options);
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.child.on('close', (status, signal) => (this.status = status ?? signal));
  }

  get hasEnded() {
    return this.status !== undefined;
  }

  /** Each whole line of its output, as JSON. */
  get reports() {
    const lines = this.stdout.split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  async ended() {
    await until(`${this.child.spawnargs.join(' ')} ends`, () => this.hasEnded);
    return this;
  }
}

/** A process can end between any two looks at it. */
function unlessGone(look) {
  try {
    return look();
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return undefined;
    throw error;
  }
}

function statusOf(pid) {
  const text = unlessGone(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  const [state, parent] = text?.slice(text.lastIndexOf(')') + 2).split(' ') ?? [];
  return { state, parent: Number(parent) };
}

export function isAlive(pid) {
  const { state } = statusOf(pid);
  return state !== undefined && state !== 'Z';
}

export function childrenOf(pid) {
  return readdirSync('/proc')
    .map(Number)
    .filter((other) => other > 0 && statusOf(other).parent === pid);
}

export function descendantsOf(pid) {
  return childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);
}

export function descendsFrom(pid, ancestor) {
  const { parent } = statusOf(pid);
  return parent === ancestor || (parent > 0 && descendsFrom(parent, ancestor));
}

/** What `ps` calls it. */
export function nameOf(pid) {
  return unlessGone(() => readFileSync(`/proc/${pid}/comm`, 'utf8').trim());
}

export function argumentsOf(pid) {
  return unlessGone(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')) ?? [];
}

export function signal(pid, name) {
  return unlessGone(() => process.kill(pid, name)) ?? false;
}

/** Sends SIGKILL to a process and then to its descendants. Frozen first, it can start no more. */
export async function killTree(pid) {
  signal(pid, 'SIGSTOP');
  const children = childrenOf(pid);
  signal(pid, 'SIGKILL');
  await Promise.all(children.map(killTree));
  await until(`process ${pid} ends`, () => !isAlive(pid));
}

/** The process that has this file locked and open, if there is one. */
export function lockHolder(path) {
  const inode = statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
  const locks = readFileSync('/proc/locks', 'utf8');
  const isTheFile = (link) => unlessGone(() => readlinkSync(link)) === path;
  // Inode numbers repeat across file systems, so the holder's descriptors have the last word.
  const hasItOpen = (pid) =>
    unlessGone(() => readdirSync(`/proc/${pid}/fd`))?.some((fd) =>
      isTheFile(`/proc/${pid}/fd/${fd}`),
    );
  return [...locks.matchAll(new RegExp(`WRITE (\\d+) \\w+:\\w+:${inode} `, 'g'))]
    .map(([, pid]) => Number(pid))
    .find(hasItOpen);
}
