// A legacy server without an SDK, for faults and for checks of exact bytes. Its script may hold:
//
//   tools      names, or whole definitions as JSON text; default: echo and whoami
//   resources, templates, prompts    names
//   instructions
//   obliging   it also answers any read, prompt, completion or subscription
//   pageSize   definitions to a page
//   endless    every page of tools names another
//   ignores    methods that get no answer
//   greetAfter a file: the handshake is answered once it exists
//   listAfter  {ms, file}: tools are listed after this time, and once this file exists
//
// scripted-stdio.js and scripted-http.js add the faults of their transports.
import { existsSync } from 'node:fs';
import process from 'node:process';
import { setTimeout as pause } from 'node:timers/promises';

const say = (text) => JSON.stringify({ content: [{ type: 'text', text }] });

async function appearanceOf(file) {
  while (!existsSync(file)) await pause(20);
}

/** Each gives its result as JSON text. A tool of any other name answers with that name. */
const tools = {
  echo: ({ text }) => say(text),
  whoami() {
    const { pid, env, argv } = process;
    return say(JSON.stringify({ pid, cwd: process.cwd(), env, args: argv.slice(4) }));
  },
  /** The request, as it arrived. */
  mirror: (_, { text }) => say(text),
  /** The result that the caller dictates. */
  recite: ({ result }) => result,
  fill: ({ bytes }) => say('x'.repeat(bytes)),
  measure: ({ text }) => say(String(text.length)),
  sleep: ({ ms }) => pause(ms, say('slept')),
  hold: ({ file }) => appearanceOf(file).then(() => say('released')),
  announce(_, { send }) {
    send('{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}');
    return say('announced');
  },
  /** Sends the notification that the caller dictates. */
  notify(notification, { send }) {
    send(JSON.stringify({ jsonrpc: '2.0', ...notification }));
    return say('notified');
  },
};

const obligingResults = {
  'resources/read': ({ uri }) => ({ contents: [{ uri, text: `all about ${uri}` }] }),
  'resources/subscribe': () => ({}),
  'resources/unsubscribe': () => ({}),
  'prompts/get': () => ({ messages: [] }),
  'completion/complete': () => ({ completion: { values: ['completed'] } }),
};

const lists = {
  'tools/list': ['tools', 'tools', (name) => ({ name, inputSchema: { type: 'object' } })],
  'prompts/list': ['prompts', 'prompts', (name) => ({ name })],
  'resources/list': ['resources', 'resources', (name) => ({ name, uri: `scripted://${name}` })],
  'resources/templates/list': [
    'templates',
    'resourceTemplates',
    (name) => ({ name, uriTemplate: `scripted://${name}/{id}` }),
  ],
};

async function list(script, method, cursor) {
  const [family, member, define] = lists[method];
  const isTools = family === 'tools';
  if (isTools && script.listAfter) {
    await pause(script.listAfter.ms);
    await appearanceOf(script.listAfter.file);
  }
  const all = script[family] ?? (isTools ? ['echo', 'whoami'] : []);
  const start = Number(cursor ?? 0);
  const end = start + (script.pageSize ?? all.length);
  const page = all
    .slice(start, end)
    .map((item) => (item.startsWith('{') ? item : JSON.stringify(define(item))));
  const hasMore = end < all.length || (isTools && script.endless);
  return `{"${member}":[${page}]${hasMore ? `,"nextCursor":"${end}"` : ''}}`;
}

function resultOf(script, { method, params }, exchange) {
  if (method in lists) return list(script, method, params?.cursor);
  if (method === 'tools/call') {
    const tool = exchange.tools?.[params.name] ?? tools[params.name] ?? (() => say(params.name));
    return tool(params.arguments, exchange);
  }
  if (method === 'initialize')
    return JSON.stringify({
      protocolVersion: params.protocolVersion,
      capabilities: {
        tools: { listChanged: true },
        resources: {},
        prompts: {},
        ...(script.obliging && { resources: { subscribe: true }, completions: {} }),
      },
      serverInfo: { name: 'scripted', version: '1' },
      instructions: script.instructions,
    });
  if (script.obliging) return JSON.stringify(obligingResults[method]?.(params));
  return undefined;
}

/** How a journal names a message. */
export function eventOf({ method, params }) {
  return method === 'tools/call' ? `call ${params.name}` : method;
}

/** Answers through `exchange.send`. `exchange.text` is the message as it arrived. */
export async function answer(script, message, exchange) {
  if (message.id === undefined || script.ignores?.includes(message.method)) return;
  if (message.method === 'initialize' && script.greetAfter) await appearanceOf(script.greetAfter);
  const result = await resultOf(script, message, exchange);
  const outcome = result ? `"result":${result}` : '"error":{"code":-32601,"message":"No method"}';
  exchange.send(`{"jsonrpc":"2.0","id":${JSON.stringify(message.id)},${outcome}}`);
}
