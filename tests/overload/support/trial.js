import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { certificate } from '../../e2e/support/certificates.js';
import { connect } from '../../e2e/support/clients.js';
import { signal } from '../../e2e/support/processes.js';
import { fleetgate, repository, Sandbox } from '../../e2e/support/sandbox.js';
import { scripted, writeLauncher } from '../../e2e/support/servers.js';
import { until } from '../../e2e/support/wait.js';
import { median, usageOf } from './usage.js';

export const unruly = {
  command: 'node',
  args: [join(repository, 'tests/overload/servers/unruly-stdio.js')],
  isolation: 'shared',
};

/**
 * A node under a memory cap, and a bystander who calls the server `sound` all along: in a legacy
 * session over `fleetgate stdio`, and as a modern client on a new HTTP connection each time.
 */
export class Trial {
  #test;
  #capMib;
  #peakMib = 0;
  #callsMs = [];
  #isOver = false;
  #hasRoom = true;
  #standingBy;

  constructor(test, { capMib }) {
    this.#test = test;
    this.#capMib = capMib;
    test.after(() => (this.#isOver = true));
    this.box = new Sandbox(test);
  }

  /** Starts the node with these further servers, at most so many `descriptors`, and perhaps `tls`. */
  async begin(servers = {}, { descriptors, tls } = {}) {
    const { box } = this;
    const limits = descriptors ? [`--nofile=${descriptors}`] : [];
    writeLauncher(box, 'limited', { command: 'prlimit', args: [...limits, '--', fleetgate] });
    const sound = scripted(box, 'sound', { tools: ['echo', 'fill', 'measure'] });
    const fleet = { sound, ...servers };
    const identity = tls && (await certificate(box, 'node', { subject: 'IP:127.0.0.1' }));
    const args = tls ? ['--tls-cert', identity.file, '--tls-key', identity.keyFile] : [];
    const node = await box.listen(['--import', box.writeFleet(fleet), ...args], {
      command: box.path('limited'),
    });
    if (tls) node.ca = identity.tls.cert;
    for (const name of Object.keys(fleet)) await node.probed(name);
    this.client = await connect(box, { over: 'stdio' });
    await this.#callOnce();
    this.#callsMs = [];
    this.#standingBy = Promise.all([this.#keepCalling(), this.#watchMemory()]);
    // Its failure is reported by `end`.
    this.#standingBy.catch(() => {});
    return node;
  }

  async #callOnce() {
    const began = performance.now();
    const text = String(began);
    const [kept] = await Promise.all([
      this.client.text('sound__echo', { text }),
      this.#hasRoom && this.#callAnew(text),
    ]);
    assert.equal(kept, text);
    this.#callsMs.push(performance.now() - began);
  }

  async #callAnew(text) {
    const members = `"arguments":{"text":"${text}"}`;
    const answer = await this.box.node.mcp('tools/call', { name: 'sound__echo', members });
    assert.equal(answer.json.result?.content[0].text, text, answer.text);
  }

  /** The bystander opens no connection during `work`, which leaves the node no room for one. */
  async withoutRoom(work) {
    this.#hasRoom = false;
    await this.servesBystander();
    await work();
    this.#hasRoom = true;
  }

  async #keepCalling() {
    while (!this.#isOver) await this.#callOnce().then(() => pause(20));
  }

  /** The kernel keeps the peak, so none is missed. The kill only spares the machine. */
  #checkMemory() {
    this.#peakMib = Math.ceil(usageOf(this.box.node.pid).peak);
    if (this.#peakMib <= this.#capMib) return;
    signal(this.box.node.pid, 'SIGKILL');
    assert.fail(`the node took ${this.#peakMib} MiB, and its cap is ${this.#capMib}`);
  }

  async #watchMemory() {
    for (; !this.#isOver; await pause(50)) this.#checkMemory();
  }

  /** As `until`, but it fails as soon as the bystander does or the cap is passed. */
  until(what, condition) {
    return Promise.race([until(what, () => this.#isOver || condition()), this.#standingBy]);
  }

  /** Returns once the bystander has made calls from start to end in the present state. */
  servesBystander() {
    const before = this.#callsMs.length;
    return this.until('the bystander is served', () => this.#callsMs.length > before + 3);
  }

  /** Notes how long these clients waited for their refusals. */
  noteRefusals(clients) {
    this.#note(
      `${clients.length} refused`,
      clients.map(({ waitedMs }) => waitedMs),
    );
  }

  #note(what, times) {
    const [usual, longest] = [median(times), Math.max(...times)].map((ms) => ms.toFixed(1));
    this.#test.diagnostic(`${what}: median ${usual} ms, longest ${longest} ms`);
  }

  async end() {
    await this.servesBystander();
    this.#isOver = true;
    await this.#standingBy;
    this.#checkMemory();
    this.#note(`${this.#callsMs.length} rounds of the bystander`, this.#callsMs);
    this.#test.diagnostic(`peak ${this.#peakMib} MiB of ${this.#capMib}`);
  }
}
