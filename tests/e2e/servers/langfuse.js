// A legacy server over HTTP with langfuse-agent's tool. `answers` has the result of each action.
import { json as readJson } from 'node:stream/consumers';
import { answer } from './scripted.js';

export const langfuseHandler = (answers) => async (request, response) => {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const message = await readJson(request);
  if (message.id === undefined) return response.writeHead(202).end();
  const tools = { langfuse_observability: ({ action }) => JSON.stringify(answers[action]) };
  const send = (text) => response.setHeader('content-type', 'application/json').end(text);
  return answer({ tools: Object.keys(tools) }, message, { tools, send });
};
