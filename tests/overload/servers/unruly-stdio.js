// Usage: node unruly-stdio.js
//
// A call with the argument `toStderr` writes there, and then gets an empty answer.
import { once } from 'node:events';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { outputFor } from './unruly.js';

for await (const text of createInterface({ input: process.stdin })) {
  const { id, params } = JSON.parse(text);
  const stream = params?.arguments?.toStderr ? process.stderr : process.stdout;
  for (const piece of await outputFor(text)) if (!stream.write(piece)) await once(stream, 'drain');
  if (stream === process.stderr)
    console.log(`{"jsonrpc":"2.0","id":${id},"result":{"content":[]}}`);
}
