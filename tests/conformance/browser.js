// A user's browser, as far as a login needs one: it follows redirects, and knows nothing of OAuth.
import assert from 'node:assert/strict';
import { patienceMs } from '../e2e/support/wait.js';

const maxRedirects = 5;

/**
 * Opens an address, and gives the status and text of the page that it leads to. `origins` maps an
 * origin to the one that serves it, as a proxy would.
 */
export async function visit(address, origins = {}) {
  let url = new URL(address);
  for (let redirects = 0; redirects <= maxRedirects; redirects++) {
    const target = new URL(url.pathname + url.search, origins[url.origin] ?? url.origin);
    assert.match(target.hostname, /^(localhost|127\.0\.0\.1)$/, `${url} is not on loopback`);
    const signal = AbortSignal.timeout(patienceMs);
    const response = await fetch(target, { redirect: 'manual', signal });
    const text = await response.text();
    if (!response.headers.has('location')) return { status: response.status, text };
    url = new URL(response.headers.get('location'), url);
  }
  assert.fail(`${address} redirects more than ${maxRedirects} times`);
}
