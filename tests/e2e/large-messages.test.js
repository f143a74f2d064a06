import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bulkyEntry, bulkyHandler, resultBytes, sizes } from './servers/bulky.js';
import { Sandbox } from './support/sandbox.js';
import { remote } from './support/servers.js';

test('large and small messages keep their order, and outlive their process or stream', async (t) => {
  const box = new Sandbox(t);
  const fleet = { exit: bulkyEntry };
  for (const ending of ['end', 'destroy', 'hold'])
    fleet[ending] = { url: (await remote(box, bulkyHandler(ending))).url };
  const node = await box.serve(fleet);
  const headers = await node.openSession();
  for (const server of Object.keys(fleet)) {
    const params = { name: `${server}__bulk`, _meta: { progressToken: 'p' } };
    const body = { jsonrpc: '2.0', id: server, method: 'tools/call', params };
    const { text } = await node.http('POST', '/mcp', { headers, body });
    const messages = [...text.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data));
    const lengths = messages.map(
      ({ params, result }) => (params?.message ?? result.content[0].text).length,
    );
    assert.deepEqual(lengths, [...sizes, resultBytes], server);
  }
});
