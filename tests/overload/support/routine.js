import assert from 'node:assert/strict';
import { ScriptedHttp } from '../../e2e/servers/scripted-http.js';
import { sdkHandler } from '../../e2e/servers/sdk.js';
import { connect, connectListeners, expectNotices } from '../../e2e/support/clients.js';
import { Graph } from '../../e2e/support/graph.js';
import { descendsFrom, signal } from '../../e2e/support/processes.js';
import { quick, remote, Scripted, sdkServer } from '../../e2e/support/servers.js';
import { until } from '../../e2e/support/wait.js';

const echoes = ['legacy_stdio', 'modern_stdio', 'legacy_http', 'modern_http'];
const punching = { ...quick('/dev/null'), isolation: 'shared' };

/** A node's working day, as chores. Each checks its outcome, and removes what it has added. */
export class Routine {
  static async begin(box) {
    const changing = new Scripted(box, 'changing', { tools: ['announce'] });
    const node = await box.serve({
      legacy_stdio: sdkServer('legacy'),
      modern_stdio: sdkServer('modern'),
      legacy_http: { url: (await remote(box, new ScriptedHttp().handler)).url },
      modern_http: { url: (await remote(box, sdkHandler('modern'))).url },
      changing: { ...changing.entry, isolation: 'shared' },
      frail: punching,
      personal: { ...punching, isolation: 'session' },
    });
    const clients = await connectListeners(box);
    return Object.assign(new Routine(), { box, node, clients, changing, graph: new Graph(node) });
  }

  async #expect(status, method, path, options) {
    const answer = await this.node.http(method, path, options);
    assert.equal(answer.status, status, `${method} ${path}: ${answer.text}`);
    return answer;
  }

  async #punch(server, client = this.clients[0]) {
    assert.equal(await client.text(`${server}__punch`, { ticket: server }), server);
  }

  /** From each kind of client to each kind of server, and one of them large. */
  async callAll(turn) {
    for (const client of this.clients)
      for (const server of echoes)
        assert.equal(await client.text(`${server}__echo`, { text: `${turn}` }), `${turn}`);
    const text = 'x'.repeat(100_000);
    const client = this.clients[turn % this.clients.length];
    assert.equal(await client.text('legacy_stdio__echo', { text }), text);
  }

  /** A session with a stream and a child of its own. */
  async openAndCloseSession(turn) {
    const client = await connect(this.box, { over: turn % 5 === 0 ? 'stdio' : 'http' });
    await client.listen();
    await this.#punch('personal', client);
    await client.close();
  }

  async killChild() {
    await this.#punch('frail');
    const { pid } = await this.node.childWith('frail', { state: 'running' });
    assert.ok(descendsFrom(pid, this.node.pid) && signal(pid, 'SIGKILL'));
    await until('the child has a new process', async () => {
      const child = await this.node.childWith('frail', { state: 'running' });
      return child.pid !== pid;
    });
    await this.#punch('frail');
    // This forgets the crash, so the child is never parked.
    await this.#expect(200, 'POST', '/api/servers/frail/restart');
  }

  /** Each has a new name, so whatever the node keeps by name would pile up. */
  async addAndRemoveServer(turn) {
    const name = `guest${turn}`;
    await this.#expect(201, 'POST', '/api/servers', { body: { name, entry: punching } });
    await until(`${name} is listed`, async () => (await this.node.server(name)).tools === 1);
    await this.#expect(200, 'POST', `/api/tools/${name}__punch`, { body: { ticket: name } });
    await this.#expect(200, 'DELETE', `/api/servers/${name}`);
  }

  async changeList(turn) {
    const [client] = this.clients;
    this.changing.rewrite({ tools: ['announce', `novelty${turn}`] });
    await expectNotices(this.clients, ['tools'], () => client.text('changing__announce'));
    const name = `changing__novelty${turn}`;
    await until(`${name} is listed`, async () => (await client.toolNames()).includes(name));
    const found = await this.#expect(200, 'GET', `/api/tools?query=novelty${turn}`);
    assert.ok(found.text.includes(name), found.text);
  }

  async changeAndQueryGraph(turn) {
    const health = turn % 2 ? 'down' : 'healthy';
    const stream = await this.graph.follow();
    await this.graph.push('estate', {
      services: { ledger: { health } },
      binds: { frail: ['ledger'] },
    });
    await stream.shows('service:ledger', health);
    stream.close();
    await this.graph.blastRadius('service:ledger');
    await this.graph.neighbors('service:ledger', { depth: 4 });
    await this.#expect(200, 'GET', '/metrics');
  }
}
