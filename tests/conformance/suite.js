// Runs the official suite, and judges the checks that it records.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import process from 'node:process';
import { parse } from 'yaml';
import { legacyVersion, modernVersion } from '../e2e/support/node.js';

const suite = join(import.meta.dirname, 'node_modules/@modelcontextprotocol/conformance');

export const revisions = { legacy: legacyVersion, modern: modernVersion };

/** The scenarios that count for an era's revision, on the `server` or the `client` side. */
export function scored(side, era) {
  return parse(readFileSync(join(suite, `requirements/${revisions[era]}.yaml`), 'utf8'))[side];
}

/** Gives the suite's exit status and output, and a function from a scenario to its checks. */
export async function runSuite(box, args, env) {
  const results = box.directory('results');
  const program = box.start([join(suite, 'dist/index.js'), ...args, '--output-dir', results], {
    command: process.execPath,
    cwd: import.meta.dirname,
    env,
  });
  await once(program.child, 'close');
  const output = program.stdout + program.stderr;
  const checksOf = (scenario) => {
    const group = join(results, dirname(scenario));
    const pattern = new RegExp(`^(server-)?${basename(scenario)}-\\d{4}-`);
    const folder = existsSync(group) && readdirSync(group).find((name) => pattern.test(name));
    assert.ok(folder, `${scenario} did not run\n${output}`);
    return JSON.parse(readFileSync(join(group, folder, 'checks.json'), 'utf8'));
  };
  return { status: program.status, output, checksOf };
}

export const countPassed = (checks) => checks.filter(({ status }) => status === 'SUCCESS').length;

/**
 * Asserts that every check is met, a SHOULD too, except that those in `excused` must fail with the
 * message given there.
 */
export function assertMet(checks, excused = {}) {
  const unmet = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
  const faults = unmet
    .filter(({ id, errorMessage }) => !excused[id]?.test(errorMessage))
    .map(
      ({ id, errorMessage, details = {} }) => `${id}: ${errorMessage} ${JSON.stringify(details)}`,
    );
  assert.equal(faults.length, 0, faults.join('\n'));
  assert.deepEqual(
    unmet.map(({ id }) => id),
    Object.keys(excused),
  );
}
