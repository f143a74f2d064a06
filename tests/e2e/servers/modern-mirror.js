// A modern server whose tool `mirror` gives its request's `_meta` where scripted.js's has it.
// As a program it serves stdio.
import process from 'node:process';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

function buildServer() {
  const server = new McpServer({ name: 'mirror', version: '1' });
  server.registerTool('mirror', {}, ({ mcpReq: { _meta } }) => ({
    content: [{ type: 'text', text: JSON.stringify({ params: { _meta } }) }],
  }));
  return server;
}

export const mirrorHandler = () => createMcpHandler(buildServer, { legacy: 'reject' });

if (process.argv[2] === 'stdio') serveStdio(buildServer, { legacy: 'reject' });
