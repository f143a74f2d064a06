// Usage: node client.js legacy|modern URL
// The client that the suite tests: a node whose only server is the scenario's, driven by an
// official client of the given era. All that the scenario sees comes from the node.
import assert from 'node:assert/strict';
import process from 'node:process';
import * as modern from '@modelcontextprotocol/client';
import * as legacy from '@modelcontextprotocol/sdk/client/index.js';
import * as legacyHttp from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { modernVersion } from '../e2e/support/node.js';
import { inSandbox } from './driver.js';

const [era, url] = process.argv.slice(2);
const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context } = process.env;

const sdk = { legacy: { ...legacy, ...legacyHttp }, modern }[era];
const client = new sdk.Client(
  { name: 'fleetgate-conformance', version: '1' },
  {
    capabilities: { elicitation: { form: { applyDefaults: true } } },
    ...(era === 'modern' && { versionNegotiation: { mode: { pin: modernVersion } } }),
  },
);

function onElicitation(fillIn) {
  const method = era === 'modern' ? 'elicitation/create' : ElicitRequestSchema;
  client.setRequestHandler(method, async () => ({ action: 'accept', content: await fillIn() }));
}

async function call(name, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, JSON.stringify(result));
  return result.content[0].text;
}

/** What to do in each scenario, given the names of the tools that the node lists. */
const scenarios = {
  // The node's probe of a new server is all that these two look at.
  initialize() {},
  'request-metadata'() {},

  async tools_call() {
    assert.equal(await call('add_numbers', { a: 2, b: 3 }), 'The sum of 2 and 3 is 5');
  },
  async 'elicitation-sep1034-client-defaults'() {
    onElicitation(() => ({}));
    assert.match(await call('test_client_elicitation_defaults'), /John Doe/);
  },
  async 'sse-retry'() {
    assert.match(await call('test_reconnection'), /completed successfully/);
  },
  async 'sep-2322-client-request-state'() {
    onElicitation(async () => {
      assert.equal(await call('test_mrtr_unrelated'), 'unrelated-ok');
      return { confirmed: true };
    });
    assert.equal(await call('test_mrtr_echo_state'), 'echo-state-ok');
    assert.equal(await call('test_mrtr_no_state'), 'no-state-ok');
    assert.equal(await call('test_mrtr_no_result_type'), 'no-result-type-test-ok');
  },
  async 'http-standard-headers'(tools) {
    for (const name of tools) await call(name);
    for (const { uri } of (await client.listResources()).resources)
      await client.readResource({ uri });
    for (const { name } of (await client.listPrompts()).prompts) await client.getPrompt({ name });
  },
  async 'http-custom-headers'() {
    for (const { name, arguments: args } of JSON.parse(context).toolCalls) await call(name, args);
  },
  async 'http-invalid-tool-headers'(tools) {
    for (const name of tools) await call(name, { region: 'north' });
  },
  'json-schema-ref-no-deref'() {},
};

await inSandbox(async (box) => {
  const node = await box.serve({ scenario: { url, prefix: '' } }, { args: ['--anonymous'] });
  const status = await node.server('scenario');
  assert.notEqual(status.state, 'failed', JSON.stringify(status));
  box.onClose(() => client.close());
  await client.connect(new sdk.StreamableHTTPClientTransport(new URL(node.url)));
  await scenarios[scenario]((await client.listTools()).tools.map(({ name }) => name));
});
