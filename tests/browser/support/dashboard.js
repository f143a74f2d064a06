import assert from 'node:assert/strict';
import { patienceMs, until } from '../../e2e/support/wait.js';
import { browser } from './chromium.js';

/**
 * A browser profile of its own, with one tab. Its test fails if a page of the node violates its
 * policy, throws, opens an alert, or asks another origin for anything.
 */
export class Dashboard {
  /** The address of each request that a page of the node has made. */
  requests = [];
  #faults = [];

  static async open(t, node) {
    const dashboard = new Dashboard();
    await dashboard.#open(t, node);
    return dashboard;
  }

  /** Opens `route`, such as `servers/a`, as the holder of a token. */
  static async signedIn(t, node, route, token = node.token) {
    const dashboard = await Dashboard.open(t, node);
    if (token === node.token) {
      await dashboard.page.goto((await node.http('POST', '/api/sign-in')).json.url);
    } else {
      await dashboard.page.goto(node.origin);
      await dashboard.field('Token').fill(token);
      await dashboard.page.keyboard.press('Enter');
    }
    await dashboard.button('Sign out').waitFor();
    await dashboard.go(route);
    return dashboard;
  }

  async #open(t, node) {
    const context = await browser.newContext({ reducedMotion: 'reduce' });
    t.after(async () => {
      await context.close();
      assert.deepEqual(this.#faults, []);
    });
    context.setDefaultTimeout(patienceMs);
    await context.exposeFunction('noteFault', (fault) => this.#faults.push(fault));
    await context.addInitScript(() =>
      addEventListener('securitypolicyviolation', ({ violatedDirective, blockedURI }) =>
        window.noteFault(`${violatedDirective} blocked ${blockedURI}`),
      ),
    );
    context.on('weberror', (fault) => this.#faults.push(fault.error().stack));
    context.on('dialog', (dialog) => {
      this.#faults.push(`an alert: ${dialog.message()}`);
      return dialog.dismiss();
    });
    context.on('request', (request) => {
      if (request.isNavigationRequest() || !request.frame().url().startsWith(`${node.origin}/`))
        return;
      const url = new URL(request.url());
      this.requests.push(url);
      if (url.origin !== node.origin) this.#faults.push(`a request for ${url}`);
    });
    Object.assign(this, { context, page: await context.newPage() });
  }

  /** Changes the page as a link does, with no reload. */
  go(route) {
    return this.page.evaluate((hash) => (location.hash = hash), `#/${route}`);
  }

  #named(role, name) {
    return this.page.getByRole(role, { name, exact: true });
  }

  button = (name) => this.#named('button', name);
  link = (name) => this.#named('link', name);
  region = (name) => this.#named('region', name);
  group = (name) => this.#named('group', name);
  field = (label) => this.page.getByLabel(label, { exact: true });

  /** The rows of a table that hold all these texts. */
  rows(table, ...texts) {
    const all = this.#named('table', table).locator('tbody tr');
    return texts.reduce((rows, hasText) => rows.filter({ hasText }), all);
  }

  /** Waits until this text is in view, on the page or in one part of it. */
  sees(text, part = this.page) {
    return part.getByText(text).filter({ visible: true }).first().waitFor();
  }

  get text() {
    return this.page.locator('body').innerText();
  }

  /** What the graph's canvas draws, by id. Cytoscape keeps its instance on its container. */
  drawn() {
    return this.page.locator('.canvas').evaluate(({ _cyreg: { cy } }) => {
      const entries = cy.elements('.box, edge').map((element) => {
        const { id, source, target, label, glyph } = element.data();
        if (element.isNode()) return [id, { label, glyph, ...element.renderedPosition() }];
        return [`${source} > ${target}`, { line: element.style('line-style') }];
      });
      return Object.fromEntries(entries);
    });
  }

  /** Waits until the canvas draws this node or edge, and gives it. */
  draws(id) {
    return until(`the canvas draws ${id}`, async () => (await this.drawn())[id]);
  }

  async clickNode(id) {
    const { x, y } = await this.draws(id);
    await this.page.locator('.canvas').click({ position: { x, y } });
  }
}
