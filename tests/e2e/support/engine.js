import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

const hashOf = (text) => createHash('sha256').update(text).digest('hex');

/** A container's `Status`, by its state. */
const statuses = {
  created: 'Created',
  running: 'Up 2 minutes',
  paused: 'Up 2 minutes (Paused)',
  restarting: 'Restarting (1) 3 seconds ago',
  exited: 'Exited (0) 5 seconds ago',
};

/**
 * A stand-in for a Docker engine, on a socket in the sandbox. `containers` has, by name, each one's
 * `state` (running), `health`, `labels` and published `port`.
 */
export class Engine {
  /** Each with its `method`, `url`, `status`, `type`, and the `bodies` that were sent. */
  exchanges = [];
  #followers = new Set();
  #server = createServer((request, response) => this.#answer(request, response));

  constructor(box, version, containers) {
    Object.assign(this, { version, containers, socket: box.path('engine.sock') });
    box.onClose(() => this.stop());
  }

  get entry() {
    return { url: `unix://${this.socket}`, discover: 'docker' };
  }

  get isFollowed() {
    return this.#followers.size > 0;
  }

  get #isRecent() {
    return Number(this.version.split('.')[1]) >= 52;
  }

  async start() {
    await once(this.#server.listen(this.socket), 'listening');
    return this;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  /** Changes or makes a container, and tells each follower whose filters let the event through. */
  change(name, changes, action) {
    this.containers[name] = { ...this.containers[name], ...changes };
    const time = Math.floor(Date.now() / 1000);
    const event = {
      Type: 'container',
      Action: action,
      Actor: { ID: hashOf(name), Attributes: { name, ...this.containers[name].labels } },
      scope: 'local',
      time,
      timeNano: time * 1e9,
    };
    if (action === 'destroy') delete this.containers[name];
    const passes = (wanted, value) => !wanted?.length || wanted.includes(value);
    for (const { filters, send } of this.#followers)
      if (passes(filters.type, event.Type) && passes(filters.event, action.split(':')[0]))
        send(event);
  }

  endStreams() {
    for (const { response } of this.#followers) response.end();
    this.#followers.clear();
  }

  #answer({ method, url }, response) {
    const { pathname, searchParams } = new URL(url, 'http://engine.invalid');
    const route = `${method} ${pathname.replace(`/v${this.version}/`, '/')}`;
    const begin = (status, type = 'application/json') => {
      const bodies = [];
      this.exchanges.push({ method, url, status, type, bodies });
      response.writeHead(status, { 'content-type': type, 'api-version': this.version });
      response.flushHeaders();
      return (body) => {
        const text = JSON.stringify(body);
        bodies.push(JSON.parse(text));
        response.write(`${text}\n`);
      };
    };
    if (route === 'GET /events') {
      const send = begin(200, this.#isRecent ? 'application/x-ndjson' : 'application/json');
      const follower = { response, send, filters: JSON.parse(searchParams.get('filters') ?? '{}') };
      this.#followers.add(follower);
      response.on('close', () => this.#followers.delete(follower));
      return;
    }
    if (route === 'GET /version') begin(200)({ ApiVersion: this.version, Os: 'linux' });
    else if (route === 'GET /containers/json') begin(200)(this.#list(searchParams.get('all')));
    else begin(404)({ message: 'page not found' });
    response.end();
  }

  #list(all) {
    return Object.entries(this.containers)
      .map(([name, container]) => this.#summaryOf(name, container))
      .filter(({ State }) => all === 'true' || State === 'running');
  }

  #summaryOf(name, { state = 'running', health, labels = {}, port }) {
    const isRunning = state === 'running';
    const verdict = health === 'starting' ? 'health: starting' : health;
    // A recent engine has the verdict in both places. This one has it only in `Health`, to show
    // that the node reads that.
    const suffix = isRunning && health && !this.#isRecent ? ` (${verdict})` : '';
    const published = (IP) => ({ IP, PrivatePort: 5432, PublicPort: port, Type: 'tcp' });
    return {
      Id: hashOf(name),
      Names: [`/${name}`],
      Image: 'sample:1',
      ImageID: `sha256:${hashOf('sample')}`,
      Command: 'serve',
      Created: 1_700_000_000,
      Ports: isRunning && port ? ['0.0.0.0', '::'].map(published) : [],
      Labels: labels,
      State: state,
      Status: statuses[state] + suffix,
      HostConfig: { NetworkMode: 'default' },
      NetworkSettings: { Networks: {} },
      Mounts: [],
      ...(this.#isRecent && { Health: { Status: health ?? 'none', FailingStreak: 0 } }),
    };
  }
}
