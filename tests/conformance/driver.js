import process from 'node:process';
import { Sandbox } from '../e2e/support/sandbox.js';

/** Gives a sandbox to a program that the suite starts, which has no test to end it. */
export async function inSandbox(drive) {
  let close;
  const box = new Sandbox({ after: (cleanup) => (close = cleanup) });
  // The suite sends this when a scenario takes too long.
  process.once('SIGTERM', () => close().finally(() => process.exit(1)));
  try {
    await drive(box);
  } finally {
    await close();
  }
}
