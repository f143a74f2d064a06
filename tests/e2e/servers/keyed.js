// A legacy server over HTTP that repeats a request's `X-Key`: the tool `whoami` in its result, and
// the tool `fail` in an HTTP error.
import { json as readJson } from 'node:stream/consumers';
import { answer } from './scripted.js';

export async function keyedHandler(request, response) {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const [message, key] = [await readJson(request), request.headers['x-key']];
  if (message.id === undefined) return response.writeHead(202).end();
  if (message.params?.name === 'fail') {
    const error = { code: -32603, message: `I dislike ${key}` };
    return response.writeHead(500).end(JSON.stringify({ jsonrpc: '2.0', id: message.id, error }));
  }
  const tools = { whoami: () => JSON.stringify({ content: [{ type: 'text', text: key }] }) };
  const send = (text) => response.setHeader('content-type', 'application/json').end(text);
  return answer({ tools: ['whoami', 'fail'] }, message, { tools, send });
}
