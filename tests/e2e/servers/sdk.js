// Well-behaved servers on the official SDKs, each of which speaks one era only.
import { once } from 'node:events';
import { toNodeHandler } from '@modelcontextprotocol/node';
import * as legacy from '@modelcontextprotocol/sdk/server/mcp.js';
import * as modern from '@modelcontextprotocol/server';
import { z } from 'zod';
import { legacySessions } from './legacy-sessions.js';

const say = (text) => ({ content: [{ type: 'text', text }] });

/** What outlives a request, since the modern SDK builds a server for each. */
export const newState = () => ({ waits: [], grown: false });

function addTools(server, era, state) {
  const tool = (name, shape, run) =>
    server.registerTool(name, { inputSchema: z.object(shape) }, (args, context) =>
      run(
        args,
        era === 'modern' ? context.mcpReq : { ...context, notify: context.sendNotification },
      ),
    );
  const addGrown = () => tool('grown', {}, () => say('grown'));

  tool('echo', { text: z.string() }, ({ text }) => say(text));
  tool('count', { to: z.number() }, async ({ to }, { notify, _meta: { progressToken } }) => {
    for (let progress = 1; progress <= to; progress++)
      await notify({ method: 'notifications/progress', params: { progressToken, progress } });
    return say('counted');
  });
  tool('wait', {}, async (_, { signal }) => {
    state.waits.push('waiting');
    await once(signal, 'abort');
    state.waits.push('cancelled');
    return say('cancelled');
  });
  tool('waits', {}, () => say(state.waits.join()));
  tool('grow', {}, () => {
    state.grown = true;
    addGrown();
    state.announce?.();
    return say('growing');
  });
  if (state.grown) addGrown();
}

export function buildServer(era, state) {
  const { McpServer, ResourceTemplate } = { legacy, modern }[era];
  const server = new McpServer({ name: `${era}-fixture`, version: '1' });
  addTools(server, era, state);
  server.registerResource('motto', 'fixture://motto', {}, ({ href }) => ({
    contents: [{ uri: href, text: `a ${era} motto` }],
  }));
  const notes = new ResourceTemplate('fixture://notes/{topic}', {
    list: undefined,
    complete: { topic: (start) => ['sails', 'ropes'].filter((word) => word.startsWith(start)) },
  });
  server.registerResource('note', notes, {}, ({ href }, { topic }) => ({
    contents: [{ uri: href, text: `about ${topic}` }],
  }));
  const shape = { who: z.string() };
  const argsSchema = era === 'modern' ? z.object(shape) : shape;
  server.registerPrompt('greet', { argsSchema }, ({ who }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: `Greet ${who}` } }],
  }));
  return server;
}

function modernHandler() {
  const state = newState();
  const handler = modern.createMcpHandler(() => buildServer('modern', state), { legacy: 'reject' });
  state.announce = () => handler.notify.toolsChanged();
  return toNodeHandler(handler);
}

/** A request handler for `node:http`. */
export function sdkHandler(era) {
  return era === 'modern' ? modernHandler() : legacySessions(() => buildServer(era, newState()));
}
