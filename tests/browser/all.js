// Runs every test file here in one process, so that they share one browser.
import { readdirSync } from 'node:fs';
import { describe } from 'node:test';
import './support/chromium.js';

const files = readdirSync(new URL('.', import.meta.url)).filter((name) =>
  name.endsWith('.test.js'),
);

// Much of a test is waiting for the page's next poll, in which time another can run.
describe('the dashboard', { concurrency: 3 }, async () => {
  for (const name of files) await import(`./${name}`);
});
