// What a call carries must also cross when a meta-tool stands for it.
import { test } from 'node:test';
import { clientKinds } from '../e2e/support/clients.js';
import { interactive } from './support/clients.js';
import { features } from './support/features.js';
import { serverKinds } from './support/servers.js';
import { staged } from './support/stage.js';

const carried = [
  "progress arrives in order under the caller's token",
  'an argument marked as a header is mirrored where HTTP is modern',
  'a link that no list shows reads from the server that gave it',
  'a form is filled in by the client',
  'one call puts several questions in turn',
  'cancelling a call stops it at the server',
];

for (const kind of clientKinds) {
  const meta =
    (kind.era === 'modern') === (kind.over === 'http') ? 'call_tool' : 'call_readonly_tool';
  test(
    `a ${kind.era} client over ${kind.over} calls through ${meta}`,
    staged(serverKinds, async (t, stage) => {
      const client = await stage.connect({ ...kind, capabilities: interactive });
      const call = client.call.bind(client);
      client.call = (name, args, options) => call(meta, { name, arguments: args }, options);
      for (const server of stage.servers)
        for (const name of carried)
          await t.test(`${name}, with ${server}`, () => features[name]({ client, server }));
    }),
  );
}
