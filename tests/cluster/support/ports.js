import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/**
 * A loopback port for a program that must know it in advance. A closed connection lingers on it,
 * so for a minute the system gives it to nobody who asks for any port.
 */
export async function freePort() {
  const server = createServer((socket) => socket.end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  connect(port, '127.0.0.1').resume();
  await once(server, 'connection');
  await once(server.close(), 'close');
  return port;
}
