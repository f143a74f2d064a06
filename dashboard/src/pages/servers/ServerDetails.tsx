import { useState } from 'preact/hooks';
import { get, path, send } from '../../api/client';
import type { Fleet, Server, ToolName } from '../../api/types';
import { useAction } from '../../hooks/action';
import { useQuery } from '../../hooks/query';
import { useRole } from '../../shell/me';
import { goTo, linkTo } from '../../shell/route';
import { RemovalDialog } from '../../ui/Dialog';
import { Icon } from '../../ui/Icon';
import { Card, Facts, PageHeader, useFirst } from '../../ui/layout';
import { FailureNote, Note } from '../../ui/states';
import { Status } from '../../ui/Status';
import { graphLink } from '../graph/question';
import { HeldTools } from './HeldTools';
import { Log } from './Log';
import { Logins } from './Logins';
import { Traffic } from './plots';
import { useStats } from './stats';

interface Props {
  server: Server;
  generation: number;
  onChange: () => void;
}

export function ServerDetails({ server, generation, onChange }: Props) {
  const { id } = server;
  const [isOperator, isAdmin] = [useRole('operator'), useRole('admin')];
  const [isRemoving, setIsRemoving] = useState(false);
  const stats = useStats(id);
  const restart = useAction(() => send('POST', path`/api/servers/${id}/restart`).finally(onChange));
  // The names of all servers' tools are too many to poll, and change only with the generation.
  const { data: named } = useQuery(
    String(generation),
    (signal) => get<Fleet>('/api/servers', { tools: true }, signal),
    { keepsPrevious: true },
  );
  const { tool_names = [], held = [] } = named?.servers.find((one) => one.id === id) ?? {};
  const instance = `instance:${id}`;

  async function remove() {
    await send('DELETE', path`/api/servers/${id}`);
    goTo(linkTo('servers'));
  }

  return (
    <>
      <PageHeader
        title={server.name}
        summary={
          <>
            <Status word={server.state} /> {server.description && `· ${server.description}`}
          </>
        }
      >
        <a class="button" href={graphLink({ kind: 'focus', of: instance }, instance)}>
          <Icon name="gateway" /> Show in the graph
        </a>
        {isOperator && (
          <button aria-busy={restart.isBusy} onClick={() => restart.run()}>
            <Icon name="refresh" /> Restart
          </button>
        )}
        {isAdmin && <button onClick={() => setIsRemoving(true)}>Remove</button>}
      </PageHeader>
      <FailureNote failure={restart.failure ?? server.error} />
      {restart.result && !server.error && <Note tone="good">It has been restarted.</Note>}
      <Logins server={server} />
      {named && held.length > 0 && (
        <HeldTools
          server={id}
          held={held}
          generation={named.catalog_generation}
          onChange={onChange}
        />
      )}
      {stats && <Traffic stats={stats} server={id} />}
      <div class="columns">
        <About server={server} />
        <ServedTools names={tool_names} leftOut={server.left_out} />
      </div>
      {isOperator && <Log server={server} />}
      {isRemoving && (
        <RemovalDialog
          title={`Remove ${server.name}?`}
          remove={remove}
          onClose={() => setIsRemoving(false)}
        >
          Its processes stop, its tools leave every client, and all logins to it end.
        </RemovalDialog>
      )}
    </>
  );
}

function About({ server }: { server: Server }) {
  return (
    <Card title="About">
      <Facts
        facts={{
          Target: `${server.target} (${server.transport})`,
          Protocol: server.protocol_version,
          Prefix: server.prefix,
          Isolation: server.isolation,
          Project: server.workspace,
          Children: server.children,
          Restarts: server.restarts,
          'Open breakers': server.open_breakers || '',
          Resources: server.resources + server.templates || '',
          Prompts: server.prompts || '',
          'Declared in': server.sources?.filter(Boolean).join(', '),
        }}
      />
    </Card>
  );
}

function ServedTools(props: { names: ToolName[]; leftOut: Server['left_out'] }) {
  const [names, moreNames] = useFirst(props.names, 30);
  const [leftOut, moreLeftOut] = useFirst(props.leftOut, 5);
  return (
    <Card title="Tools">
      <div class="row wrap">
        {names.length === 0 && <p class="muted">It serves no tools.</p>}
        {names.map(({ name, tool }) => (
          <a key={name} class="badge" href={linkTo('tools', '', { name })}>
            {tool}
          </a>
        ))}
      </div>
      {moreNames}
      {leftOut.map(({ kind, name, reason }) => (
        <p key={`${kind} ${name}`} class="muted">
          The {kind} <code>{name}</code> is left out: {reason}
        </p>
      ))}
      {moreLeftOut}
    </Card>
  );
}
