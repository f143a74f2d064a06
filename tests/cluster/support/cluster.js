import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Sandbox } from '../../e2e/support/sandbox.js';
import { modernRequest } from '../../e2e/support/team.js';
import { until } from '../../e2e/support/wait.js';
import { balance } from './balancer.js';
import { Etcd } from './etcd.js';
import { freePort } from './ports.js';
import { Wire } from './wire.js';

export const newKey = () => `${randomBytes(32).toString('base64')}\n`;

/** A node's own sandbox. It keeps its address and options through restarts. */
export class Member extends Sandbox {
  args = [];

  get isUp() {
    return this.node?.program.hasEnded === false;
  }

  async up() {
    this.address ??= `127.0.0.1:${await freePort()}`;
    await this.listen(this.args, { address: this.address });
    this.node.ca = this.ca;
    return this;
  }

  async stop() {
    await this.run(['stop']);
    await this.node.program.ended();
  }

  /** What the node says as it refuses to start. */
  async refusal() {
    const { stderr } = await this.run(['serve', ...this.args], { status: 1 });
    assert.doesNotMatch(stderr, /listening/);
    return stderr;
  }

  /** The result of a stateless call. Options: `token` and `headers`. */
  async call(name, args = {}, options = {}) {
    const { body, headers } = modernRequest('tools/call', { name, arguments: args });
    const all = { ...options, body, headers: { ...headers, ...options.headers } };
    const { json, text } = await this.node.http('POST', '/mcp', all);
    assert.ok(json.result, text);
    return json.result;
  }

  /** The text of such a call, which must succeed. */
  async text(name, args, options) {
    const result = await this.call(name, args, options);
    assert.ok(!result.isError, JSON.stringify(result));
    return result.content[0].text;
  }

  /** The process behind a scripted server. */
  async pidOf(server, options) {
    return JSON.parse(await this.text(`${server}__whoami`, {}, options)).pid;
  }

  register(name, entry) {
    return this.node.http('POST', '/api/servers', { body: { name, entry } });
  }

  async statusFor(token) {
    return (await this.node.mcp('tools/list', { token })).status;
  }

  answersWith(status, token) {
    return until(
      `${this.name} answers the token with ${status}`,
      async () => (await this.statusFor(token)) === status,
    );
  }

  async serverIds() {
    return (await this.node.fleet()).servers.map(({ id }) => id).sort();
  }
}

/** An etcd and its nodes, all of which end with the test. */
export class Cluster {
  members = [];
  /** The authority of the nodes' certificates, if they serve HTTPS. */
  ca;
  #endings = [];
  #port;

  /** Starts the nodes with these `names` and `args` at once. Other options are for `Etcd.start`. */
  static async form(test, { names = ['a', 'b', 'c'], args = [], ...options } = {}) {
    const cluster = new Cluster(test);
    cluster.etcd = await new Etcd().start(cluster.box, options);
    cluster.#port = await freePort();
    cluster.args = ['--public-url', `http://127.0.0.1:${cluster.#port}`, ...args];
    for (const name of names) cluster.members.push(await cluster.prepare(name));
    await Promise.all(cluster.members.map((member) => member.up()));
    await cluster.settle();
    return cluster;
  }

  constructor(test) {
    test.after(async () => {
      const failures = [];
      for (const end of this.#endings.toReversed()) await end().catch((one) => failures.push(one));
      assert.ifError(failures[0]);
    });
    this.box = this.sandbox();
    this.keyFile = this.box.write('cluster.key', newKey());
  }

  /** A failing hook skips the later ones, so all sandboxes share one. */
  sandbox() {
    return new Member({ after: (end) => this.#endings.push(end) });
  }

  /** A node that has all it needs to join, with a `wire` of its own to etcd. */
  async prepare(name, ...args) {
    const member = this.sandbox();
    const wire = await new Wire().open(member, this.etcd.urls);
    member.env.FLEETGATE_SECRET_KEY_FILE = this.keyFile;
    member.args.push('--etcd', wire.urls.join(), '--node-name', name);
    member.args.push(...this.etcd.args, ...this.args, ...args);
    return Object.assign(member, { name, wire, ca: this.ca });
  }

  async join(name, ...args) {
    const member = await (await this.prepare(name, ...args)).up();
    this.members.push(member);
    await this.settle();
    return member;
  }

  get running() {
    return this.members.filter(({ isUp }) => isUp);
  }

  /** A sandbox whose node is a balancer, at the cluster's public address. */
  balance(members = this.members) {
    return balance(this.sandbox(), this.#port, members);
  }

  /** Waits until these nodes know one another and serve one generation, with no probe under way. */
  async settle(members = this.running) {
    let fleets;
    const isSettled = ({ cluster, servers, catalog_generation: generation }) =>
      !cluster.error &&
      members.every(({ name }) => cluster.members.includes(name)) &&
      generation === fleets[0].catalog_generation &&
      servers.every(({ state }) => state !== 'starting');
    await until('the nodes agree', async () => {
      fleets = await Promise.all(members.map(({ node }) => node.fleet()));
      return fleets.every(isSettled);
    }).catch((error) => assert.fail(`${error.message}: ${JSON.stringify(fleets)}`));
    for (const member of members) await member.answersWith(200, members[0].node.token);
  }

  /** Imports a fleet file at one node, and returns when all serve it. */
  async import(mcpServers, { at = this.running[0], ...others } = {}) {
    const file = at.write(`${Object.keys(mcpServers)[0]}.json`, { mcpServers, ...others });
    await at.run(['import', file]);
    await this.settle();
  }

  /** Waits until each node shows that the children of this server are on these `nodes`. */
  async showsPlaces(server, nodes) {
    for (const { name, node } of this.running)
      await until(`${name} shows ${server} on ${JSON.stringify(nodes)}`, async () =>
        isDeepStrictEqual((await node.server(server)).nodes ?? {}, nodes),
      );
  }
}
