// Three nodes and a three-member etcd, with TLS and a password, behind round-robin nginx.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ScriptedHttp } from '../e2e/servers/scripted-http.js';
import { sdkHandler } from '../e2e/servers/sdk.js';
import { connect, eras, expectNotices } from '../e2e/support/clients.js';
import { remote, sdkServer } from '../e2e/support/servers.js';
import { until } from '../e2e/support/wait.js';
import { Cluster } from './support/cluster.js';

/** Makes changes at all nodes at once, and remembers what they have acknowledged and served. */
class Editors {
  /** Each answer that was no acknowledgement, with its `member`. */
  refusals = [];
  #servers = [];
  #removed = [];
  #tokens = [];
  #digests = new Map();
  #made = 0;

  constructor(cluster, url) {
    Object.assign(this, { cluster, url });
  }

  /** Returns when each node that runs has had `rounds` acknowledged since the end of `event`. */
  async editThrough(event, rounds = 3) {
    const done = new Map(this.cluster.running.map((member) => [member, 0]));
    const haveDone = (count) => this.cluster.running.every((member) => done.get(member) >= count);
    let goesOn = true;
    const editors = [...done.keys(), ...done.keys()].map((member) =>
      until(`${member.name} has made its changes`, async () => {
        if (await this.#round(member)) done.set(member, done.get(member) + 1);
        return !goesOn || !member.isUp;
      }),
    );
    const conduct = async () => {
      await until('each node has made a change', () => haveDone(1));
      await event();
      for (const member of done.keys()) done.set(member, 0);
      await until('each node has made further changes', () => haveDone(rounds));
    };
    await Promise.all([conduct().finally(() => (goesOn = false)), ...editors]);
  }

  async #round(member) {
    const name = `${member.name}-${this.#made++}`;
    const add = (name) =>
      this.#change(member, 'POST', '/api/servers', { name, entry: { url: this.url } });
    const [kept, brief] = [await add(name), await add(`${name}-brief`)];
    if (kept) this.#servers.push(name);
    const token = await this.#change(member, 'POST', '/api/tokens', { name });
    if (token) this.#tokens.push(token.json.token);
    const removal = brief && (await this.#change(member, 'DELETE', `/api/servers/${name}-brief`));
    if (removal) this.#removed.push(`${name}-brief`);
    return kept && token && removal;
  }

  async #change(member, method, path, body) {
    const answer = await member.node.http(method, path, { body }).catch((error) => error);
    await this.#look(member).catch((error) =>
      assert.ok(error.errno ?? error.code === 'ECONNRESET', error),
    );
    if (answer.status < 300) return answer;
    this.refusals.push({ member: member.name, cause: answer.text ?? answer.message });
    return undefined;
  }

  async #look({ node }) {
    const { generation, digest } = await node.stamp();
    assert.equal(this.#digests.get(generation) ?? digest, digest, `generation ${generation}`);
    this.#digests.set(generation, digest);
  }

  async expectNothingLost(t) {
    await this.cluster.settle();
    for (const member of this.cluster.running) {
      const ids = new Set(await member.serverIds());
      const lost = this.#servers.filter((name) => !ids.has(name));
      const revived = this.#removed.filter((name) => ids.has(name));
      assert.deepEqual({ lost, revived }, { lost: [], revived: [] }, member.name);
      for (const token of this.#tokens) await member.answersWith(200, token);
      await until(`${member.name} has the tools of each server`, async () =>
        (await member.node.fleet()).servers.every(({ tools }) => tools > 0),
      );
      await this.#look(member);
    }
    const changes = this.#servers.length + this.#tokens.length + 2 * this.#removed.length;
    t.diagnostic(`${changes} changes and ${this.#digests.size} generations checked so far`);
  }
}

test('three nodes and three members of etcd behind nginx', async (t) => {
  const args = ['--tools', 'all'];
  const cluster = await Cluster.form(t, { size: 3, guarded: true, args });
  const { box, etcd, members } = cluster;
  const [a, b, c] = members;
  const front = await cluster.balance();
  const editors = new Editors(cluster, (await remote(box, new ScriptedHttp().handler)).url);
  const clientsOfBothEras = () => Promise.all(eras.map((era) => connect(front, { era })));

  await t.test('requests take the nodes in turn, and each node names all members', async () => {
    const views = [];
    while (views.length < members.length) views.push((await front.node.fleet()).cluster);
    assert.deepEqual(views.map(({ node }) => node).sort(), ['a', 'b', 'c']);
    for (const view of views) assert.deepEqual([view.members, view.error], [['a', 'b', 'c'], null]);
  });

  await t.test('a server that is added at one node becomes callable at all', async (t) => {
    const entries = { far: { url: (await remote(box, sdkHandler('modern'))).url } };
    entries.old = { url: (await remote(box, sdkHandler('legacy'))).url };
    entries.local = sdkServer('legacy');
    for (const [index, [name, entry]] of Object.entries(entries).entries()) {
      const began = performance.now();
      assert.equal((await members[index].register(name, entry)).status, 201);
      const echo = { name: `${name}__echo`, members: '"arguments":{"text":"ahoy"}' };
      const isCallable = async ({ node }) =>
        (await node.mcp('tools/call', echo)).json.result?.content[0].text === 'ahoy';
      await Promise.all(members.map((one) => until(`${name} is called`, () => isCallable(one))));
      t.diagnostic(`${name}: ${Math.round(performance.now() - began)} ms, with its starts`);
    }
  });

  await t.test('official clients of both eras list and call through the balancer', async () => {
    for (const client of await clientsOfBothEras())
      for (const { name: text } of members)
        for (const tool of ['far__echo', 'old__echo', 'local__echo']) {
          assert.ok((await client.toolNames()).includes(tool));
          assert.equal(await client.text(tool, { text }), text);
        }
  });

  await t.test('clients hear of a change, whichever node makes it', async () => {
    const clients = await Promise.all((await clientsOfBothEras()).map((one) => one.listen()));
    for (const member of members) {
      await expectNotices(clients, ['tools'], () => member.run(['add', 'news', editors.url]));
      await cluster.settle();
      await expectNotices(clients, ['tools'], () => member.run(['remove', 'news']));
      await cluster.settle();
    }
    for (const client of clients) await client.close();
  });

  await t.test('of three nodes that are given one name at once, one takes it', async () => {
    const entryOf = ({ name }) => ({ url: editors.url, description: `from ${name}` });
    const answers = await Promise.all(members.map((one) => one.register('prize', entryOf(one))));
    const statuses = answers.map(({ status }) => status);
    assert.deepEqual(statuses.toSorted(), [201, 409, 409]);
    await cluster.settle();
    const { description } = entryOf(members[statuses.indexOf(201)]);
    for (const { node } of members)
      assert.equal((await node.server('prize')).description, description);
  });

  await t.test('changes at all nodes at once are all taken, and none is lost', async (t) => {
    await editors.editThrough(() => {});
    assert.deepEqual(editors.refusals.splice(0), []);
    await editors.expectNothingLost(t);
  });

  await t.test("killing etcd's leader amid changes loses none that was acknowledged", async (t) => {
    await editors.editThrough(async () => {
      await etcd.kill(await etcd.leader());
      await etcd.leader();
    });
    t.diagnostic(`refused meanwhile: ${JSON.stringify(editors.refusals)}`);
    for (const { cause } of editors.refusals.splice(0)) assert.match(cause, /store-unavailable/);
    await editors.expectNothingLost(t);
  });

  await t.test('killing a node amid changes loses none that was acknowledged', async (t) => {
    await etcd.revive();
    await editors.editThrough(() => b.node.kill());
    const elsewhere = editors.refusals.splice(0).filter(({ member }) => member !== b.name);
    assert.deepEqual(elsewhere, []);
    for (const client of await clientsOfBothEras())
      for (const { name: text } of [a, c])
        assert.equal(await client.text('far__echo', { text }), text);
    await b.up();
    await editors.expectNothingLost(t);
  });

  await t.test('a node with a wrong password does not join, and shows no password', async () => {
    const stranger = await cluster.prepare('stranger');
    const place = stranger.args.indexOf('--etcd-password-file') + 1;
    stranger.args[place] = stranger.write('password', 'guessed-0451');
    const refusal = await stranger.refusal();
    assert.match(refusal, /authentication failed/);
    assert.doesNotMatch(refusal, /guessed-0451/);
  });
});
