// A legacy server whose tool `bulk` sends small and large progress reports in turn, and then a large
// result, all at once. On stdio it exits after that.
import { createInterface } from 'node:readline';
import { text as readText } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { answer } from './scripted.js';

export const sizes = [5_000_000, 1, 3_000_000, 2, 3];
export const resultBytes = 6_000_000;

async function messagesFor(text) {
  const message = JSON.parse(text);
  const messages = [];
  if (message.method !== 'tools/call') {
    await answer({ tools: ['bulk'] }, message, { text, send: (line) => messages.push(line) });
    return messages;
  }
  const { progressToken } = message.params._meta;
  const reports = sizes.map((size, progress) => ({
    method: 'notifications/progress',
    params: { progressToken, progress, message: 'x'.repeat(size) },
  }));
  const result = { content: [{ type: 'text', text: '\n'.repeat(resultBytes) }] };
  return [...reports, { id: message.id, result }].map((part) =>
    JSON.stringify({ jsonrpc: '2.0', ...part }),
  );
}

/** `ending` is what becomes of a call's stream after its last event: `end`, `destroy` or `hold`. */
export const bulkyHandler = (ending) => async (request, response) => {
  if (request.method !== 'POST') return response.writeHead(405, { allow: 'POST' }).end();
  const events = (await messagesFor(await readText(request))).map((text) => `data: ${text}\n\n`);
  if (events.length === 0) return response.writeHead(202).end();
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.write(events.join(''), () => {
    if (events.length === 1 || ending === 'end') response.end();
    else if (ending === 'destroy') response.socket.end();
  });
};

export const bulkyEntry = { command: process.execPath, args: [fileURLToPath(import.meta.url)] };

if (process.argv[1] === bulkyEntry.args[0])
  for await (const line of createInterface({ input: process.stdin })) {
    const messages = await messagesFor(line);
    const exitAfterCall = () => messages.length > 1 && process.exit();
    process.stdout.write(messages.map((text) => `${text}\n`).join(''), exitAfterCall);
  }
