import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** One node's way to the members of etcd: a TCP proxy for each. */
export class Wire {
  /** The path of each request so far, unless TLS hides it. */
  requests = [];
  #isCut = false;
  #sockets = new Set();

  async open(box, targets) {
    box.onClose(() => this.mend());
    this.urls = await Promise.all(targets.map((target) => this.#proxy(box, new URL(target))));
    return this;
  }

  /** From now on all is dropped in silence, as by a broken network. */
  cut() {
    this.#isCut = true;
  }

  /** Connections that have lost bytes cannot go on, so all are closed. */
  mend() {
    for (const socket of this.#sockets) socket.destroy();
    this.#isCut = false;
  }

  async #proxy(box, { protocol, hostname, port }) {
    const server = createServer({ noDelay: true }, (near) => {
      const far = connect({ port, host: hostname, noDelay: true });
      near.on('data', (bytes) =>
        this.requests.push(...(bytes.toString('latin1').match(/(?<=POST )\/v3\/\S+/g) ?? [])),
      );
      this.#carry(near, far);
      this.#carry(far, near);
    });
    await once(server.listen(0, hostname), 'listening');
    box.onClose(() => server.close());
    return `${protocol}//${hostname}:${server.address().port}`;
  }

  #carry(from, to) {
    this.#sockets.add(from);
    from.on('error', () => {});
    from.on('data', (bytes) => this.#isCut || to.write(bytes));
    from.on('close', () => {
      this.#sockets.delete(from);
      if (!this.#isCut) to.end();
    });
  }
}
