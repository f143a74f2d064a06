import { serveGraph } from './graph.js';
import { scripted } from './servers.js';
import { Session, tokenFor } from './team.js';

/**
 * Serves a fleet with each shape that a walk can meet, and gives its `graph` and its `gateway`'s id.
 * All agents but `guest` have a session.
 *
 *   family, guest > home > hub > bridge > lamp, plug
 *                          hub > mqtt (optional)
 *   scribe > notes > mqtt > doorbell
 *   clerk > shop > web > api, worker > db      a diamond
 *                        worker <> queue       a cycle
 *                  web > metrics (0.3)
 *   a service and a device, both named printer, that nothing leads to
 */
export async function serveEstate(box) {
  const server = (name, tools, binds) => ({ ...scripted(box, name, { tools }), binds });
  const graph = await serveGraph(box, {
    mcpServers: {
      home: server('home', ['look', 'switch'], ['hub']),
      notes: server('notes', ['jot'], ['mqtt']),
      shop: server('shop', ['order'], ['web']),
    },
    services: {
      hub: { label: 'Home Hub', depends_on: ['bridge', { on: 'mqtt', optional: true }] },
      mqtt: { depends_on: ['doorbell'] },
      web: { depends_on: ['api', 'worker', { on: 'metrics', confidence: 0.3 }] },
      api: { depends_on: ['db'] },
      worker: { depends_on: ['db', 'queue'] },
      queue: { depends_on: ['service:worker'] },
      db: {},
      metrics: {},
      printer: {},
    },
    devices: {
      bridge: { depends_on: ['lamp', 'device:plug'] },
      lamp: { label: 'Kitchen light' },
      plug: {},
      doorbell: {},
      printer: {},
    },
    profiles: {
      family: { allow: ['server:home'] },
      guest: { allow: ['home__look'] },
      scribe: { allow: ['server:notes'] },
      clerk: { allow: ['server:shop'] },
    },
  });
  const [{ id: gateway }] = (await graph.all({ type: 'gateway' })).nodes;
  for (const profile of ['family', 'scribe', 'clerk']) {
    await Session.open(graph.node, await tokenFor(graph.node, profile));
    await graph.shows({ [`agent:${profile}`]: 'healthy' });
  }
  return { graph, gateway };
}
