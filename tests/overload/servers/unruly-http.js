import { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { outputFor } from './unruly.js';

/** Answers with one event, and holds its stream open until the node closes it. */
export async function unrulyHandler(request, response) {
  if (request.method !== 'POST') return response.writeHead(405, { allow: 'POST' }).end();
  const text = await readText(request);
  const { id, params } = JSON.parse(text);
  if (id === undefined) return response.writeHead(202).end();
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: ');
  Readable.from(await outputFor(text))
    .on('end', () => params?.name === 'drone' || response.end('\n'))
    .pipe(response, { end: false });
}
