import { useRef, useState } from 'preact/hooks';
import { findNodes } from '../../api/graph';
import { useQuery } from '../../hooks/query';
import { useDebounced } from '../../hooks/timing';
import { SearchBox } from '../../ui/forms';
import { Loaded } from '../../ui/states';
import { NodeButton, type PickNode } from './NodeButton';

/** Searches the whole graph, and not only what is loaded. */
export function NodeSearch({ onPick }: { onPick: PickNode }) {
  const [text, setText] = useState('');
  const q = useDebounced(text.trim());
  const box = useRef<HTMLDivElement>(null);
  function pick(id: string) {
    // The match that has the focus is about to go.
    box.current?.querySelector('input')?.focus();
    setText('');
    onPick(id);
  }
  function steer(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('input, button')];
    const at = stops.findIndex((stop) => stop === event.target);
    if (event.key === 'ArrowDown') stops[at + 1]?.focus();
    else if (event.key === 'ArrowUp') stops[at - 1]?.focus();
    else if (event.key === 'Enter' && at === 0) stops[1]?.click();
    else if (event.key === 'Escape' && text) setText('');
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
  return (
    <div ref={box} class="node-search" onKeyDown={steer}>
      <SearchBox label="Find a node" value={text} onChange={setText} />
      {text && q && <Matches q={q} onPick={pick} />}
    </div>
  );
}

function Matches({ q, onPick }: { q: string; onPick: PickNode }) {
  const found = useQuery(q, (signal) => findNodes({ q, limit: 10 }, signal), {
    keepsPrevious: true,
  });
  return (
    <div class="popover" role="group" aria-label="Matches">
      <Loaded query={found}>
        {({ nodes, next_cursor }) => (
          <>
            {nodes.map((node) => (
              <NodeButton key={node.id} node={node} onPick={onPick} />
            ))}
            {nodes.length === 0 && <p class="muted">No node has this in its name.</p>}
            {next_cursor !== null && <p class="muted">There are more. Keep typing.</p>}
          </>
        )}
      </Loaded>
    </div>
  );
}
