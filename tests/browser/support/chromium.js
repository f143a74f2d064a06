import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after } from 'node:test';
import { chromium } from 'playwright-core';

function findChromium() {
  const candidates = process.env.PATH.split(delimiter).flatMap((directory) =>
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(directory, name)),
  );
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  assert.ok(found, 'These tests need Chromium: install it, or name it in CHROMIUM');
  return found;
}

export const browser = await chromium.launch({
  executablePath: findChromium(),
  args: [
    '--disable-gpu',
    '--disable-quic',
    // The test provider's pages name a web font, and no test may reach beyond this machine.
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ],
});
after(() => browser.close());
