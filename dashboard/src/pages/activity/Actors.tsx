import { useState } from 'preact/hooks';
import type { Actor } from '../../api/types';
import { useStream } from '../../hooks/stream';
import { linkTo } from '../../shell/route';
import { formatCount, matches } from '../../ui/format';
import { SearchBox } from '../../ui/forms';
import { Icon } from '../../ui/Icon';
import { Table, useFirst } from '../../ui/layout';
import { Empty, FailureNote, Loading } from '../../ui/states';
import { Status } from '../../ui/Status';
import { ActorDialog } from './ActorDialog';

interface Branch {
  actor: Actor;
  depth: number;
  childCount: number;
  isOpen: boolean;
}

const numeric = ['Mailbox', 'Messages', 'Open calls', 'Restarts'];

function useActors() {
  const [actors, setActors] = useState<Actor[]>();
  const failure = useStream<{ actors: Actor[] }>('/api/actors', { watch: true }, (answer) =>
    setActors(answer.actors),
  );
  return { actors, failure };
}

const leafOf = (actor: Actor): Branch => ({ actor, depth: 0, childCount: 0, isOpen: false });

/** The tree in reading order. Only the root is open at first, and `toggled` reverses that. */
function branchesOf(actors: Actor[], toggled: string[]): Branch[] {
  const childrenOf = Map.groupBy(actors, ({ parent }) => parent);
  const below = (parent: string | null, depth: number): Branch[] =>
    (childrenOf.get(parent) ?? []).flatMap((actor) => {
      const isOpen = (depth === 0) !== toggled.includes(actor.id);
      const branch = { actor, depth, isOpen, childCount: childrenOf.get(actor.id)?.length ?? 0 };
      return isOpen ? [branch, ...below(actor.id, depth + 1)] : [branch];
    });
  return below(null, 0);
}

export function Actors() {
  const { actors, failure } = useActors();
  const [filter, setFilter] = useState('');
  const [toggled, setToggled] = useState<string[]>([]);
  if (!actors) return failure ? <FailureNote failure={failure} /> : <Loading />;
  const toggle = (id: string) =>
    setToggled(toggled.includes(id) ? toggled.filter((other) => other !== id) : [...toggled, id]);
  const branches = filter
    ? actors.filter(({ id, label, state }) => matches(filter, id, label, state)).map(leafOf)
    : branchesOf(actors, toggled);
  return (
    <>
      <FailureNote failure={failure} />
      <SearchBox label="Filter actors" value={filter} onChange={setFilter} />
      {branches.length > 0 ? (
        <ActorTable label="Actors" branches={branches} onToggle={toggle} />
      ) : (
        <Empty icon="search" title="No actor fits this filter" />
      )}
    </>
  );
}

export function Sessions() {
  const { actors, failure } = useActors();
  if (!actors) return failure ? <FailureNote failure={failure} /> : <Loading />;
  const sessions = actors.filter(({ kind }) => kind === 'session');
  return (
    <>
      <FailureNote failure={failure} />
      {sessions.length > 0 ? (
        <ActorTable label="Sessions" branches={sessions.map(leafOf)} />
      ) : (
        <Empty icon="agent" title="No client is connected">
          <code>fleetgate connect CLIENT</code> prints the entry to put in one. Past sessions are in
          the <a href={linkTo('activity')}>audit log</a>.
        </Empty>
      )}
    </>
  );
}

function ActorTable(props: { label: string; branches: Branch[]; onToggle?: (id: string) => void }) {
  const [branches, more] = useFirst(props.branches, 100);
  const [inspected, setInspected] = useState<string>();
  return (
    <>
      <Table
        label={props.label}
        columns={['Actor', 'Stands for', 'State', ...numeric]}
        numeric={numeric}
      >
        {branches.map(({ actor, depth, childCount, isOpen }) => (
          <tr key={actor.id}>
            <th scope="row">
              <div class="row" style={{ paddingLeft: `${depth * 22}px` }}>
                <button class="link" onClick={() => setInspected(actor.id)}>
                  {actor.id}
                </button>
                {childCount > 0 && (
                  <button
                    class="badge"
                    aria-expanded={isOpen}
                    aria-label={`Actors under ${actor.id}`}
                    onClick={() => props.onToggle?.(actor.id)}
                  >
                    {childCount} <Icon name={isOpen ? 'expanded' : 'collapsed'} />
                  </button>
                )}
              </div>
            </th>
            <td class="prose">
              {actor.label}
              <small class="remark muted">{actor.last_error?.message}</small>
            </td>
            <td>
              <Status word={actor.state} />
            </td>
            {[actor.mailbox, actor.messages, actor.open_calls, actor.restarts].map(
              (count, index) => (
                <td key={index} class={count > 0 ? 'number' : 'number muted'}>
                  {formatCount(count)}
                </td>
              ),
            )}
          </tr>
        ))}
      </Table>
      {more}
      {inspected && <ActorDialog id={inspected} onClose={() => setInspected(undefined)} />}
    </>
  );
}
