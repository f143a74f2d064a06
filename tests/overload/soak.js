// Usage: node tests/overload/soak.js [MINUTES]
//
// Keeps a node at light and varied work, and fails if what it holds grows.
import assert from 'node:assert/strict';
import process from 'node:process';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { Sandbox } from '../e2e/support/sandbox.js';
import { Routine } from './support/routine.js';
import { median, usageOf } from './support/usage.js';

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

/** How far a median may rise after the first part, in which caches and buffers fill. */
const allowances = { resident: 3, descriptors: 4, threads: 2, actors: 3 };

/** Gives the outcome of each turn. */
async function repeat(work, periodMs, end) {
  const outcomes = [];
  while (performance.now() < end)
    outcomes.push((await Promise.all([work(outcomes.length), pause(periodMs)]))[0]);
  return outcomes;
}

async function sample(node) {
  const { actors } = (await node.http('GET', '/api/actors')).json;
  return { ...usageOf(node.pid), actors: actors.length };
}

function mediansByPart(samples, measure) {
  const edge = (part) => Math.floor((part * samples.length) / parts);
  return Array.from({ length: parts }, (_, part) =>
    median(samples.slice(edge(part), edge(part + 1)).map((taken) => taken[measure])),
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
  const [samples] = await Promise.all([repeat(() => sample(routine.node), 1370, end), ...chores]);

  const grown = [];
  for (const [measure, allowance] of Object.entries(allowances)) {
    const medians = mediansByPart(samples, measure);
    const cells = medians.map((value) => String(Math.round(value * 10) / 10).padStart(7));
    t.diagnostic(`${measure.padEnd(12)}${cells.join('')}`);
    if (medians.at(-1) - medians[1] > allowance) grown.push(measure);
  }
  assert.deepEqual(grown, [], 'these grew from the second fifth of the run to the last');
});
