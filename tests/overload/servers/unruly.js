// A legacy server whose tools write far too much. Each writes bytes that were made once, as fast as
// they are taken, and stops at a set amount.
import { answer } from '../../e2e/servers/scripted.js';

const mebibyteOf = (text) => Buffer.from(text.repeat(Math.ceil(2 ** 20 / text.length)));
const filler = mebibyteOf('x');
const resultHead = (id) =>
  `{"jsonrpc":"2.0","id":${id},"result":{"content":[{"type":"text","text":"`;
const resultTail = '"}]}}\n';

function* repeated(piece, times) {
  for (let time = 0; time < times; time++) yield piece;
}

/** Each gives the pieces of its output. */
const tools = {
  *fill({ mebibytes }, { id }) {
    yield resultHead(id);
    yield* repeated(filler, mebibytes);
    yield resultTail;
  },
  /** Sends a notification again and again, and then its answer. */
  *chatter({ method, params, mebibytes }, { id, params: { _meta } }) {
    const notice = { jsonrpc: '2.0', method, params: { ...params, ..._meta } };
    yield* repeated(mebibyteOf(`${JSON.stringify(notice)}\n`), mebibytes);
    yield `${resultHead(id)}chattered${resultTail}`;
  },
  /** Never ends its line. */
  *drone({ mebibytes }, { id }) {
    yield resultHead(id);
    yield* repeated(filler, mebibytes);
  },
};

const script = { tools: [...Object.keys(tools), 'echo'] };

/** The pieces of output that this line of input causes. */
export async function outputFor(text) {
  const message = JSON.parse(text);
  const tool = message.method === 'tools/call' && tools[message.params.name];
  if (tool) return tool(message.params.arguments, message);
  const lines = [];
  await answer(script, message, { text, send: (line) => lines.push(`${line}\n`) });
  return lines;
}
