interface ServerEvent {
  id: string | undefined;
  data: string;
}

/**
 * The events of a response. `EventSource` cannot send the sign-in's key, so this stands in for it.
 * The node ends lines with LF, and gives each event one `data` line.
 */
export async function* readEvents(response: Response): AsyncGenerator<ServerEvent> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  while (reader) {
    // A broken connection is an end like any other: the next attempt shows if the node is gone.
    const chunk = await reader.read().catch(() => undefined);
    if (!chunk || chunk.done) return;
    const blocks = (unfinished + chunk.value).split('\n\n');
    unfinished = blocks.pop() ?? '';
    for (const block of blocks) {
      const lines = block.split('\n');
      const data = fieldOf(lines, 'data:');
      if (data) yield { id: fieldOf(lines, 'id:'), data };
    }
  }
}

function fieldOf(lines: string[], prefix: string): string | undefined {
  return lines
    .find((line) => line.startsWith(prefix))
    ?.slice(prefix.length)
    .trim();
}
