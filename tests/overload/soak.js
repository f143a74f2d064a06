// Usage: node tests/overload/soak.js [MINUTES]
//
// Keeps a node at light and varied work, and fails if what it holds grows.
import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { Sandbox } from '../e2e/support/sandbox.js';
import { Routine } from './support/routine.js';
import { mebibyte, median, usageOf } from './support/usage.js';

const minutes = Number(process.argv[2] ?? 30);
const parts = 5;

/** The least time from one start of each chore to the next, in milliseconds. */
const periods = {
  callAll: 1000,
  openAndCloseSession: 1000,
  killChild: 5000,
  addAndRemoveServer: 3000,
  changeList: 3000,
  changeAndQueryGraph: 3000,
};

/**
 * How far a level may rise after the first part, in which caches fill. The stores' write buffers
 * take longer than the run to fill, so `unbuffered` is the anonymous memory without them. It may
 * rise by one more buffer, which takes the writes while a full one goes to disk.
 */
const allowances = { unbuffered: 4, descriptors: 4, threads: 2, actors: 3 };
const sizes = ['resident', 'anonymous', 'buffers', 'unbuffered'];
const counts = ['descriptors', 'threads', 'actors'];

/** The most that each store's write buffer has held, in MiB. */
const fullest = { store: 0, audit: 0, graph: 0 };

/** Gives the outcome of each turn. */
async function repeat(work, periodMs, end) {
  const outcomes = [];
  while (performance.now() < end)
    outcomes.push((await Promise.all([work(outcomes.length), pause(periodMs)]))[0]);
  return outcomes;
}

/** RocksDB's newest log has what its write buffer has. */
function bufferedIn(directory) {
  const logs = readdirSync(directory).filter((name) => name.endsWith('.log'));
  const newest = statSync(join(directory, logs.sort().at(-1)), { throwIfNoEntry: false });
  return (newest?.size ?? 0) / mebibyte;
}

async function sample({ node, data }) {
  const { actors } = (await node.http('GET', '/api/actors')).json;
  for (const [store, most] of Object.entries(fullest))
    fullest[store] = Math.max(most, bufferedIn(join(data, store)));
  const buffers = Object.values(fullest).reduce((sum, size) => sum + size);
  const usage = usageOf(node.pid);
  return { ...usage, buffers, unbuffered: usage.anonymous - buffers, actors: actors.length };
}

/**
 * A size's level is its median, and a count's its least. On a busy machine, more samples meet a
 * chore's child with its five pipes, but only a leak raises the least.
 */
function levelsByPart(samples, measure) {
  const levelOf = counts.includes(measure) ? (values) => Math.min(...values) : median;
  const edge = (part) => Math.floor((part * samples.length) / parts);
  return Array.from({ length: parts }, (_, part) =>
    levelOf(samples.slice(edge(part), edge(part + 1)).map((taken) => taken[measure])),
  );
}

test(`memory, descriptors, threads and actors stay flat for ${minutes} minutes`, async (t) => {
  assert.ok(minutes >= 1, 'Usage: node tests/overload/soak.js [MINUTES], with at least 1');
  const routine = await Routine.begin(new Sandbox(t));
  const end = performance.now() + minutes * 60_000;
  const chores = Object.entries(periods).map(async ([chore, periodMs]) => {
    const { length } = await repeat((turn) => routine[chore](turn), periodMs, end);
    t.diagnostic(`${chore}: ${length} times`);
  });
  // The odd period keeps the samples from always meeting a chore at the same point.
  const [samples] = await Promise.all([repeat(() => sample(routine.box), 1370, end), ...chores]);

  const grown = [];
  for (const measure of [...sizes, ...counts]) {
    const levels = levelsByPart(samples, measure);
    const cells = levels.map((value) => String(Math.round(value * 10) / 10).padStart(7));
    t.diagnostic(`${measure.padEnd(12)}${cells.join('')}`);
    if (levels.at(-1) - levels[1] > (allowances[measure] ?? Infinity)) grown.push(measure);
  }
  assert.deepEqual(grown, [], 'these grew from the second fifth of the run to the last');
});
