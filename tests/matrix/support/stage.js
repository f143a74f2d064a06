import assert from 'node:assert/strict';
import { Sandbox } from '../../e2e/support/sandbox.js';
import { Client } from './clients.js';
import { PlainClient } from './plain-client.js';
import { faultsOf } from './schemas.js';
import { Server } from './servers.js';

/** One node, its servers and its clients. */
class Stage {
  clients = [];

  constructor(box, servers) {
    Object.assign(this, { box, servers });
  }

  connect(options) {
    return this.#admit(new Client(), options);
  }

  connectPlainly(options) {
    return this.#admit(new PlainClient(), options);
  }

  #admit(client, options) {
    this.clients.push(client);
    return client.open(this.box, options);
  }
}

function expectValid(test, peers, sender) {
  const messages = peers.flatMap(({ journal }) => journal).filter(({ received }) => received);
  assert.notEqual(messages.length, 0);
  test.diagnostic(`${messages.length} messages validated`);
  const faults = peers.flatMap((peer) => faultsOf(peer, sender));
  assert.equal(faults.length, 0, `${faults.length} faults:\n${faults.slice(0, 5).join('\n')}`);
}

/**
 * Gives a test that starts a node with servers of these kinds, runs `play` on it, and then checks
 * all that the node has sent. `otherEntries` makes further entries, of servers without a journal.
 */
export function staged(kinds, play, otherEntries = () => ({})) {
  return async (test) => {
    const box = new Sandbox(test);
    const servers = await Promise.all(kinds.map((kind) => new Server().open(box, kind)));
    const entries = Object.fromEntries(servers.map(({ name, entry }) => [name, entry]));
    await box.serve({ ...entries, ...(await otherEntries(box)) }, { args: ['--tools', 'all'] });
    const stage = new Stage(box, servers);
    await play(test, stage);
    await test.test('every message to a client is valid in its revision', (test) =>
      expectValid(test, stage.clients, 'Server'),
    );
    await test.test('every message to a server is valid in its revision', (test) =>
      expectValid(test, servers, 'Client'),
    );
  };
}
