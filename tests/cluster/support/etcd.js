import assert from 'node:assert/strict';
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { json as readJson } from 'node:stream/consumers';
import { certificate } from '../../e2e/support/certificates.js';
import { killTree } from '../../e2e/support/processes.js';
import { patienceMs, until } from '../../e2e/support/wait.js';
import { freePort } from './ports.js';

export const defaultPrefix = '/fleetgate/';

const encode = (text) => Buffer.from(text, 'latin1').toString('base64');
const decode = (text = '') => Buffer.from(text, 'base64').toString('latin1');
const rangeOf = (prefix) => ({ key: encode(prefix), range_end: encode(`${prefix}\xff`) });

/** A real etcd with its default limits. */
export class Etcd {
  /** The options that a node needs beside `--etcd`. */
  args = [];
  #box;
  #certificate;

  /** If it is `guarded`, it wants TLS, and a user who may touch the default prefix alone. */
  async start(box, { size = 1, guarded = false } = {}) {
    this.#box = box;
    if (guarded) this.#certificate = await certificate(box, 'etcd', { subject: 'IP:127.0.0.1' });
    const place = async (_, index) => ({
      name: `etcd-${index}`,
      url: `${guarded ? 'https' : 'http'}://127.0.0.1:${await freePort()}`,
      peerUrl: `http://127.0.0.1:${await freePort()}`,
    });
    this.members = await Promise.all(Array.from({ length: size }, place));
    await this.revive();
    if (guarded) await this.#demandPassword();
    return this;
  }

  get urls() {
    return this.members.map(({ url }) => url);
  }

  /** Starts each member that does not run, and returns when there is a leader. */
  async revive() {
    for (const member of this.members) member.program ??= this.#launch(member);
    await this.leader();
  }

  async kill(member) {
    await killTree(member.program.child.pid);
    member.program = undefined;
  }

  leader() {
    return until('etcd has a leader', async () => {
      for (const member of this.members.filter(({ program }) => program)) {
        assert.ok(!member.program.hasEnded, member.program.stderr);
        const status = await this.#call('maintenance/status', {}, member).catch(() => undefined);
        if (status && status.leader === status.header.member_id) return member;
      }
      return undefined;
    });
  }

  /** The value of each key with this prefix. */
  async entries(prefix) {
    const { kvs = [] } = await this.#call('kv/range', rangeOf(prefix));
    return Object.fromEntries(kvs.map(({ key, value }) => [decode(key), decode(value)]));
  }

  put(key, value) {
    return this.#call('kv/put', { key: encode(key), value: encode(value) });
  }

  delete(prefix) {
    return this.#call('kv/deleterange', rangeOf(prefix));
  }

  /** Forgets all history, so that no watch can go on from where it was. */
  async compact() {
    const { header } = await this.#call('kv/range', { key: encode('any') });
    await this.#call('kv/compaction', { revision: header.revision, physical: true });
  }

  /** Raises or clears the alarm that a full database raises. */
  async setFull(isFull) {
    const { header } = await this.#call('maintenance/status', {});
    const action = isFull ? 'ACTIVATE' : 'DEACTIVATE';
    await this.#call('maintenance/alarm', { action, memberID: header.member_id, alarm: 'NOSPACE' });
  }

  #launch({ name, url, peerUrl }) {
    const options = {
      name,
      'data-dir': this.#box.path(name),
      'listen-client-urls': url,
      'advertise-client-urls': url,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': this.members.map((one) => `${one.name}=${one.peerUrl}`).join(),
      'bcrypt-cost': 4,
      ...(this.#certificate && {
        'cert-file': this.#certificate.file,
        'key-file': this.#certificate.keyFile,
      }),
    };
    const args = Object.entries(options).map(([option, value]) => `--${option}=${value}`);
    return this.#box.start(args, { command: 'etcd' });
  }

  async #demandPassword() {
    const perm = { permType: 'READWRITE', ...rangeOf(defaultPrefix) };
    perm.range_end = encode(defaultPrefix.replace(/\/$/, '0'));
    const password = 'a password of etcd';
    for (const name of ['root', 'fleetgate']) {
      await this.#call('auth/user/add', { name, password });
      await this.#call('auth/role/add', { name });
      await this.#call('auth/user/grant', { user: name, role: name });
    }
    await this.#call('auth/role/grant', { name: 'fleetgate', perm });
    await this.#call('auth/enable', {});
    this.args.push('--etcd-ca-file', this.#certificate.file, '--etcd-user', 'fleetgate');
    this.args.push('--etcd-password-file', this.#box.write('etcd.password', `${password}\n`));
  }

  async #call(method, body, { url } = this.members.find(({ program }) => program)) {
    const request = (this.#certificate ? https : http).request(`${url}/v3/${method}`, {
      method: 'POST',
      agent: false,
      ca: this.#certificate?.tls.cert,
      signal: AbortSignal.timeout(patienceMs),
    });
    const [response] = await once(request.end(JSON.stringify(body)), 'response');
    const answer = await readJson(response);
    assert.equal(response.statusCode, 200, `${method}: ${JSON.stringify(answer)}`);
    return answer;
  }
}
