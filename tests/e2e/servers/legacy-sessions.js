import { randomUUID } from 'node:crypto';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';

/** A request handler for `node:http` that gives each session a legacy server from `buildServer`. */
export function legacySessions(buildServer) {
  const sessions = new Map();
  return async (request, response, parsedBody) => {
    const id = request.headers['mcp-session-id'];
    if (id && !sessions.has(id)) return response.writeHead(404).end();
    if (id) return sessions.get(id).handleRequest(request, response, parsedBody);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (opened) => sessions.set(opened, transport),
      onsessionclosed: (closed) => sessions.delete(closed),
    });
    await buildServer().connect(transport);
    return transport.handleRequest(request, response, parsedBody);
  };
}
