// One contract, which a catalog keeps in RocksDB and in etcd.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { inflateSync } from 'node:zlib';
import { Guarded } from '../e2e/servers/guarded.js';
import { keyedHandler } from '../e2e/servers/keyed.js';
import { ScriptedHttp } from '../e2e/servers/scripted-http.js';
import { failureOf } from '../e2e/support/clients.js';
import { GrantingProvider, User } from '../e2e/support/logins.js';
import { remote, Scripted } from '../e2e/support/servers.js';
import { storedFiles, tokenFor } from '../e2e/support/team.js';
import { until } from '../e2e/support/wait.js';
import { Cluster, newKey } from './support/cluster.js';
import { EtcdStore, RocksStore } from './support/stores.js';

const stores = [RocksStore, EtcdStore];
const start = async (store) => (await store.nextNode()).up();
const random = (bytes) => randomBytes(bytes).toString('base64url');

/** A record of each kind, and what shows that a node has them all. */
class Estate {
  // Random, so that a store that compresses cannot hide one by chance.
  secrets = Object.fromEntries(
    ['variable', 'argument', 'header', 'service', 'own'].map((kind) => [kind, random(18)]),
  );

  async plant(box, member) {
    const { variable, argument, header, service, own } = this.secrets;
    const provider = await new GrantingProvider().start(box);
    const wiki = await new Guarded().start(box, provider);
    const { url } = await remote(box, keyedHandler);
    const lists = { resources: ['map'], templates: ['page'], prompts: ['greet'] };
    const local = new Scripted(box, 'local', { tools: ['whoami'], ...lists });
    const { command, args } = local.entry;
    const fleet = {
      mcpServers: {
        local: { command, args: [...args, `--key=${argument}`], env: { KEY: variable }, pin: true },
        far: { url, headers: { 'X-Key': header }, prefix: 'yonder' },
        keyed: { url, headers: { 'X-Key': '${user:KEY}' } },
        wiki: { url: wiki.url },
      },
      profiles: {
        crew: { role: 'viewer', deny: ['yonder__fail'] },
        registrar: { register: ['team-*'], private_addresses: true },
      },
      services: { hub: { url: `${new URL(url).origin}/${service}`, depends_on: ['lamp'] } },
      devices: { lamp: { label: 'Kitchen light' } },
      widgets: { who: { server: 'far', tool: 'whoami', allow: true } },
    };
    await member.run(['import', member.write('fleet.json', fleet)]);
    local.rewrite({ tools: ['whoami', 'unapproved'], ...lists });
    await member.run(['refresh', 'local']);
    const lease = { token: await tokenFor(member.node, 'registrar'), body: { url, lease_s: 3600 } };
    await member.node.http('PUT', '/api/registrations/team-leased', lease);
    await member.node.probed('team-leased');

    const cook = await User.create(member, 'cook');
    await cook.logIn();
    await cook.http('PUT', '/api/logins/keyed', { secrets: { KEY: own } });
    const { access_token: access, refresh_token: renewal } = provider.exchanges.at(-1);
    Object.assign(this.secrets, { access, renewal, token: cook.token });
    await until('the lists of both logins are stored', async () => {
      const names = await cook.toolNames();
      return names.includes('wiki__of_cook') && names.includes('keyed__whoami');
    });
    this.portrait = await this.#portray(member);
    return this;
  }

  async expectAt(member) {
    assert.deepEqual(await this.#portray(member), this.portrait);
    const { variable, argument, header, own, token } = this.secrets;
    const { env, args } = JSON.parse(await member.text('local__whoami'));
    assert.deepEqual([env.KEY, args], [variable, [`--key=${argument}`]]);
    assert.equal(failureOf(await member.call('local__unapproved')).code, 'tool-quarantined');
    const ask = (prefix) => member.text(`${prefix}__whoami`, {}, { token });
    assert.deepEqual(await Promise.all(['yonder', 'keyed', 'wiki'].map(ask)), [
      header,
      own,
      'cook',
    ]);
  }

  async #portray(member) {
    const { node } = member;
    const routes = ['export?secrets=true', 'tokens', 'profiles', 'widgets', 'logins', 'tools'];
    routes.push('resources', 'templates', 'prompts');
    const portrait = { servers: await member.serverIds() };
    for (const route of routes) {
      const { status, json } = await node.http('GET', `/api/${route}`);
      assert.equal(status, 200, route);
      portrait[route] = json;
    }
    return { ...portrait, own: await new User(member, 'cook', this.secrets.token).toolNames() };
  }
}

/** A stored text, and what it turns into if it is only base64, or only a pack. */
function readingsOf(text) {
  const readings = [text, Buffer.from(text, 'base64').toString('latin1')];
  return readings.flatMap((one) => {
    const pack = one.match(/^(?:Fleetgate backup 1\n)?\d+\n(x.*)/s)?.[1];
    return pack ? [one, inflateSync(Buffer.from(pack, 'latin1')).toString('latin1')] : [one];
  });
}

async function keepsItsContract(t, cluster, Store) {
  const { box } = cluster;
  let made = 0;
  const newStore = (Kind = Store) => new Kind(cluster, `${Store.label}-${made++}`);
  const store = newStore();
  let member = await start(store);
  const estate = await new Estate().plant(box, member);
  const backup = box.path(`${Store.label}.backup`);
  await member.run(['backup', backup]);

  await t.test('no secret is stored in plain text, nor is one in a backup', async () => {
    const places = { ...(await store.contents()), ...storedFiles(member) };
    const texts = [...Object.entries(places).flat(), readFileSync(backup, 'latin1')];
    const readings = texts.flatMap(readingsOf);
    const isFound = (text) => readings.some((reading) => reading.includes(text));
    assert.ok(isFound('unapproved'));
    assert.deepEqual(
      Object.keys(estate.secrets).filter((kind) => isFound(estate.secrets[kind])),
      [],
    );
  });

  await t.test('each kind of record survives SIGKILL, for its node and for a new one', async () => {
    const stamp = await member.node.stamp();
    await member.node.kill();
    await member.up();
    assert.deepEqual(await member.node.stamp(), stamp);
    await estate.expectAt(member);
    await member.stop();
    member = await start(store);
    await estate.expectAt(member);
  });

  await t.test('a removal and a revocation last too', async () => {
    await member.run(['remove', 'far']);
    await member.run(['token', 'revoke', 'cook']);
    await member.node.kill();
    member = await start(store);
    assert.deepEqual(await member.serverIds(), ['keyed', 'local', 'team-leased', 'wiki']);
    assert.equal(await member.statusFor(estate.secrets.token), 401);
    assert.deepEqual((await member.json(['logins'])).logins, []);
  });

  for (const Target of stores)
    await t.test(`its backup is restored to ${Target.label}, under another key`, async () => {
      const target = newStore(Target);
      const first = await start(target);
      const { stderr } = await first.run(['restore', backup], { status: 1 });
      assert.match(stderr, /--secret-key-file/);
      assert.deepEqual(await first.serverIds(), []);
      await first.run(['restore', backup, '--secret-key-file', store.keyFile]);
      await estate.expectAt(first);
      await first.stop();
      await estate.expectAt(await start(target));
    });

  await t.test('a node with another key is refused, and the right one still serves', async () => {
    const key = readFileSync(store.keyFile, 'utf8');
    const stamp = await member.node.stamp();
    await member.stop();
    box.write(store.keyFile, newKey());
    assert.match(await (await store.nextNode()).refusal(), /another (secret )?key/);
    box.write(store.keyFile, key);
    assert.deepEqual(await (await start(store)).node.stamp(), stamp);
  });

  await t.test('a store of a newer format is refused, and left untouched', async () => {
    const store = newStore();
    await (await start(store)).stop();
    await store.setFormat('2');
    const next = await store.nextNode();
    const before = await store.contents();
    assert.match(await next.refusal(), /its format is 2/);
    assert.deepEqual(await store.contents(), before);
  });

  await t.test('3,261 tools in 4 MiB that do not compress are committed and loaded', async () => {
    const define = (_, index) => ({
      name: `tool${index}`,
      description: random(1300),
      inputSchema: { type: 'object' },
    });
    const tools = Array.from({ length: 3261 }, define);
    const script = { tools: tools.map((tool) => JSON.stringify(tool)), pageSize: 500 };
    const { url } = await remote(box, new ScriptedHttp(script).handler);
    const store = newStore();
    const first = await start(store);
    await first.run(['add', 'vast', url, '--prefix', '']);
    const stamp = await first.node.stamp();
    await first.node.kill();

    const { node } = await start(store);
    assert.deepEqual(await node.stamp(), stamp);
    const served = new Map();
    for (let query = ''; query !== undefined;) {
      const { json } = await node.http('GET', `/api/tools${query}`);
      for (const { name, description } of json.tools) served.set(name, description);
      query = json.nextCursor && `?cursor=${encodeURIComponent(json.nextCursor)}`;
    }
    const wrong = tools.filter(({ name, description }) => served.get(name) !== description);
    assert.deepEqual([served.size, wrong.length], [tools.length, 0]);
  });
}

for (const Store of stores)
  test(`a catalog in ${Store.label}`, async (t) => {
    const cluster = await Cluster.form(t, { names: [] });
    cluster.args = [];
    await keepsItsContract(t, cluster, Store);
  });
