import { once } from 'node:events';
import { createServer } from 'node:net';

/** A loopback port that takes connections and holds them, until it is closed or the test ends. */
export class Listener {
  connections = 0;
  #sockets = new Set();
  #server = createServer((socket) => {
    this.connections++;
    this.#sockets.add(socket.on('error', () => {}).resume());
  });

  static async open(box, host = '127.0.0.1') {
    const listener = Object.assign(new Listener(), { host, port: 0 });
    box.onClose(() => listener.close());
    await listener.listen();
    return listener;
  }

  get address() {
    return `${this.host}:${this.port}`;
  }

  /** Takes the port that it had before, if it had one. */
  async listen() {
    await once(this.#server.listen(this.port, this.host), 'listening');
    this.port = this.#server.address().port;
  }

  close() {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }
}
