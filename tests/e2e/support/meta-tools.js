import assert from 'node:assert/strict';

export const metaTools = [
  'call_readonly_tool',
  'call_tool',
  'find_tools',
  'fleet_status',
  'list_catalog',
  'load_tools',
  'unload_tools',
];

/** A definition for a scripted server. */
export const tool = (name, description, more) =>
  JSON.stringify({ name, description, inputSchema: { type: 'object' }, ...more });

export const readOnly = { annotations: { readOnlyHint: true } };

export const numbered = (count) => Array.from({ length: count }, (_, index) => `t${index}`);

/** The structured result of a meta-tool's call that must succeed. */
export async function ask(client, name, args) {
  const result = await client.call(name, args);
  assert.ok(!result.isError, JSON.stringify(result));
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  return result.structuredContent;
}

export const found = async (client, query, limit) =>
  (await ask(client, 'find_tools', { query, limit })).tools.map(({ name }) => name);

export const besideMeta = (names) => names.filter((name) => !metaTools.includes(name));
