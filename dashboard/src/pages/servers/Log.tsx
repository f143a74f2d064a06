import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { path } from '../../api/client';
import type { Server } from '../../api/types';
import { useStream } from '../../hooks/stream';
import { counted } from '../../ui/format';
import { Card } from '../../ui/layout';
import { FailureNote } from '../../ui/states';

const linesMax = 1000;

export function Log({ server }: { server: Server }) {
  const [lines, setLines] = useState<string[]>([]);
  const failure = useStream<{ lines: string[]; skipped: number }>(
    path`/api/servers/${server.id}/log`,
    { follow: true },
    (news) => {
      const gap = news.skipped > 0 ? [`… ${counted(news.skipped, 'line')} skipped`] : [];
      setLines((old) => [...old, ...gap, ...news.lines].slice(-linesMax));
    },
  );

  // It follows new lines, unless its reader has scrolled up.
  const view = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) view.current?.scrollTo(0, view.current.scrollHeight);
  }, [lines]);
  function noteScroll({ currentTarget: pre }: { currentTarget: HTMLElement }) {
    isAtEnd.current = pre.scrollHeight - pre.scrollTop - pre.clientHeight < 20;
  }

  return (
    <Card title="Log">
      <FailureNote failure={failure} />
      {lines.length > 0 ? (
        <pre ref={view} tabIndex={0} onScroll={noteScroll}>
          {lines.join('\n')}
        </pre>
      ) : (
        <p class="muted">
          {server.transport === 'stdio'
            ? 'It has written nothing to standard error.'
            : 'A remote server keeps its log to itself.'}
        </p>
      )}
    </Card>
  );
}
