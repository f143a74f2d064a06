// The two places of a catalog, behind what the tests of their one contract need. `nextNode` gives
// a node that has nothing but the store and its key, and has yet to start.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newKey } from './cluster.js';

const args = ['--tools', 'all'];

function crc32c(bytes) {
  let sum = ~0;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0x82f63b78 : 0);
  }
  return ~sum >>> 0;
}

export class RocksStore {
  static label = 'RocksDB';
  #cluster;
  #directory;

  constructor(cluster, name) {
    this.#cluster = cluster;
    this.keyFile = cluster.box.write(`${name}.key`, newKey());
  }

  nextNode() {
    const member = this.#cluster.sandbox();
    member.args.push(...args);
    member.env.FLEETGATE_SECRET_KEY_FILE = this.keyFile;
    if (this.#directory) cpSync(this.#directory, member.path('data/store'), { recursive: true });
    this.#directory = member.path('data/store');
    return member;
  }

  contents() {
    const read = (name) => [name, readFileSync(join(this.#directory, name), 'latin1')];
    return Object.fromEntries(readdirSync(this.#directory).map(read));
  }

  /** In a new store, the first record of the write-ahead log has it. */
  setFormat(format) {
    const entry = '\x06format\x01';
    const [name, text] = Object.entries(this.contents()).find(
      ([name, text]) => name.endsWith('.log') && text.includes(entry),
    );
    const log = Buffer.from(text, 'latin1');
    log.write(format, text.indexOf(entry) + entry.length);
    const sum = crc32c(log.subarray(6, 7 + log.readUInt16LE(4)));
    log.writeUInt32LE((((sum >>> 15) | (sum << 17)) + 0xa282ead8) >>> 0);
    writeFileSync(join(this.#directory, name), log);
  }
}

export class EtcdStore {
  static label = 'etcd';
  #cluster;
  #prefix;
  #nodes = 0;

  constructor(cluster, name) {
    this.#cluster = cluster;
    this.#prefix = `/${name}/`;
    this.keyFile = cluster.box.write(`${name}.key`, newKey());
  }

  async nextNode() {
    const name = `node-${this.#nodes++}`;
    const member = await this.#cluster.prepare(name, '--etcd-prefix', this.#prefix, ...args);
    member.env.FLEETGATE_SECRET_KEY_FILE = this.keyFile;
    return member;
  }

  contents() {
    return this.#cluster.etcd.entries(this.#prefix);
  }

  async setFormat(format) {
    const key = `${this.#prefix}live/head`;
    const head = (await this.contents())[key];
    assert.match(head, /^1 /);
    await this.#cluster.etcd.put(key, format + head.slice(1));
  }
}
