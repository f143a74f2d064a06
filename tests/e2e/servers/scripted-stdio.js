// Usage: node scripted-stdio.js SCRIPT JOURNAL [ARGUMENT...]
//
// Beyond what scripted.js reads, the script may hold:
//
//   banner, complaint   a line for stdout, and one for stderr, at the start
//   lineEnd             in place of LF
//   exitsOn             a method on which the process ends
//   stubborn            it outlives the end of its input, and ignores SIGTERM
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { open, readdir, readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { answer, eventOf } from './scripted.js';

const [scriptFile, journalFile] = process.argv.slice(2);
const readScript = () => JSON.parse(readFileSync(scriptFile, 'utf8'));
const record = (event) => appendFileSync(journalFile, `${event}\n`);
const { banner, complaint, lineEnd = '\n', exitsOn, stubborn } = readScript();
const send = (text) => process.stdout.write(text + lineEnd);

/** A result with what the attempt gave as `value`, or its error's code as `error`. */
async function outcomeOf(attempt) {
  const outcome = await attempt.then(
    (value) => ({ value }),
    ({ code }) => ({ error: code }),
  );
  return JSON.stringify({ content: [{ type: 'text', text: JSON.stringify(outcome) }] });
}

const tools = {
  cat: ({ path }) => outcomeOf(readFile(path, 'latin1')),
  ls: ({ path }) => outcomeOf(readdir(path)),
  open: ({ path }) => outcomeOf(open(path).then((file) => file.close().then(() => 'opened'))),
  dial({ path }) {
    const socket = connect(path);
    return outcomeOf(once(socket, 'connect').then(() => socket.destroy() && 'connected'));
  },
  crash: () => process.exit(3),
  /** Answers only when its noise has been taken from the pipe. */
  async shout({ lines, last }) {
    const noise = `${'noise '.repeat(170)}\n`.repeat(lines);
    await new Promise((written) => process.stderr.write(`${noise}${last}\n`, written));
    return '{"content":[{"type":"text","text":"shouted"}]}';
  },
  /** Reports progress until `ms` have passed. */
  async plod({ ms, note }, { text }) {
    const { progressToken } = JSON.parse(text).params._meta;
    for (let progress = 1, end = Date.now() + ms; Date.now() < end; progress++) {
      const params = { progressToken, progress, message: note };
      send(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/progress', params }));
      await pause(100);
    }
    return '{"content":[{"type":"text","text":"arrived"}]}';
  },
  /** Blocks the whole process, so that nothing reads its stdin until `file` exists. */
  freeze({ file }) {
    while (!existsSync(file)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    return '{"content":[{"type":"text","text":"thawed"}]}';
  },
};

if (stubborn) process.on('SIGTERM', () => record('SIGTERM'));
record('start');
if (banner) send(banner);
if (complaint) console.error(complaint);
for await (const text of createInterface({ input: process.stdin })) {
  const message = JSON.parse(text);
  record(eventOf(message));
  if (message.method === exitsOn) process.exit(1);
  answer(readScript(), message, { text, send, tools });
}
if (stubborn) setInterval(() => {}, 60_000);
else process.exit(0);
