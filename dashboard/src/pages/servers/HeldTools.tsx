import { useState } from 'preact/hooks';
import { get, path, send } from '../../api/client';
import type { AuditPage, AuditRecord, HeldTool } from '../../api/types';
import { useAction } from '../../hooks/action';
import { useQuery } from '../../hooks/query';
import { Diff, TextBlock } from '../../ui/code';
import { formatTime } from '../../ui/format';
import { Card } from '../../ui/layout';
import { FailureNote, Loaded, Note } from '../../ui/states';

interface Props {
  server: string;
  held: HeldTool[];
  /** The generation in which `held` was read. The node refuses an approval for any other. */
  generation: number;
  onChange: () => void;
}

export function HeldTools({ server, held, generation, onChange }: Props) {
  // A definition must not be swapped under its reader, who would then approve it unread.
  const [shown, setShown] = useState(held);
  const isShown = (tool: HeldTool) =>
    shown.some(({ name, definition }) => name === tool.name && definition === tool.definition);
  const isCurrent = held.every(isShown);
  const tools = isCurrent ? held : shown;

  const history = useQuery(JSON.stringify(shown), (signal) =>
    get<AuditPage>('/api/audit', { kind: 'definition', server, limit: 1000 }, signal),
  );
  const approval = useAction(async (approved: HeldTool[]) => {
    const body = { tools: approved.map(({ tool }) => tool), expected_generation: generation };
    await send('POST', path`/api/servers/${server}/approve`, { body }).finally(onChange);
  });
  const approveButton = (label: string, approved: HeldTool[]) => (
    <button
      disabled={!isCurrent || !history.data}
      aria-busy={approval.isBusy}
      onClick={() => approval.run(approved)}
    >
      {label}
    </button>
  );

  return (
    <Card
      title="Waiting for approval"
      actions={tools.length > 1 && approveButton('Approve all', tools)}
    >
      <p class="muted">
        This server is pinned, so its new and changed tools are held back from clients.
      </p>
      {!isCurrent && (
        <Note tone="warning">
          <p>The server has changed its tools again since these were shown.</p>
          <button onClick={() => setShown(held)}>Show the latest</button>
        </Note>
      )}
      <FailureNote failure={approval.failure} />
      <Loaded query={history}>
        {({ records }) =>
          tools.map((tool) => (
            <div key={tool.name} class="stack tight" role="group" aria-label={tool.tool}>
              <div class="row spread">
                <code>{tool.tool}</code>
                {approveButton('Approve', [tool])}
              </div>
              <Changes tool={tool} records={records} />
            </div>
          ))
        }
      </Loaded>
    </Card>
  );
}

/** A tool may have changed several times while it was held, and each diff has only one step. */
function Changes({ tool, records }: { tool: HeldTool; records: AuditRecord[] }) {
  const changes = records.filter(
    ({ target, outcome }) =>
      outcome === 'tool-quarantined' && [tool.name, tool.tool].includes(target),
  );
  return (
    <>
      {changes.toReversed().map(({ id, time, action, detail = '' }) => (
        <div key={id}>
          <small class="muted">
            {action} at {formatTime(time)}
          </small>
          <Diff text={detail} />
        </div>
      ))}
      <details open={changes.length === 0}>
        <summary>The whole definition</summary>
        <TextBlock text={tool.definition} />
      </details>
    </>
  );
}
