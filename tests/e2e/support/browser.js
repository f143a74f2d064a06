import assert from 'node:assert/strict';
import { patienceMs } from './wait.js';

/** A user's browser. At a provider it logs in under their name, and agrees to everything. */
export class Browser {
  #cookies = new Map();

  constructor(user) {
    this.user = user;
  }

  get cookie() {
    return [...this.#cookies.values()].join('; ');
  }

  /** One request, which posts `form` if there is one. It follows no redirect. */
  async visit(address, form, headers) {
    const url = new URL(address);
    const response = await fetch(url, {
      method: form ? 'POST' : 'GET',
      body: form && new URLSearchParams(form),
      headers: { cookie: this.cookie, ...(form && { origin: url.origin }), ...headers },
      redirect: 'manual',
      signal: AbortSignal.timeout(patienceMs),
    });
    for (const given of response.headers.getSetCookie())
      this.#cookies.set(given.split('=')[0], given.split(';')[0]);
    const [html, location] = [await response.text(), response.headers.get('location')];
    return {
      status: response.status,
      headers: response.headers,
      location: location && new URL(location, url),
      html,
      title: textIn(html.match(/<h1>(.*?)<\/h1>/)?.[1] ?? ''),
      paragraphs: [...html.matchAll(/<p\b[^>]*>(.*?)<\/p>/g)].map(([, inner]) => textIn(inner)),
    };
  }

  /** Submits each form on the way from `start`, and gives the callback's address, unvisited. */
  async authorize(start, callback = `${new URL(start).origin}/oauth/callback`) {
    let [url, form] = [new URL(start), undefined];
    while (!url.href.startsWith(callback)) {
      const { status, location, html } = await this.visit(url, form);
      assert.ok(location || (status === 200 && html.includes('<form')), `${status} ${html}`);
      const prompt = html.match(/name="prompt" value="(\w+)"/)?.[1];
      const fields = prompt ? { prompt, login: this.user, password: 'any' } : {};
      [url, form] = location ? [location, undefined] : [url, fields];
    }
    return url;
  }

  /** Goes from a node's link to the end of a login, which must succeed. */
  async logIn(link) {
    const page = await this.visit(await this.authorize(link));
    assert.deepEqual(
      [page.status, page.paragraphs],
      [200, ['You can close this page, and go back to your client.']],
    );
    return page;
  }
}

function textIn(html) {
  return html
    .replace(/<\/?strong>/g, '')
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
}
