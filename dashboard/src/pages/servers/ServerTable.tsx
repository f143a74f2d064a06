import { useState } from 'preact/hooks';
import type { Server, ServerState, Stats } from '../../api/types';
import { linkTo } from '../../shell/route';
import { compareNames, formatCount, formatDuration, matches } from '../../ui/format';
import { SearchBox } from '../../ui/forms';
import { Table, useFirst } from '../../ui/layout';
import { Empty } from '../../ui/states';
import { Status } from '../../ui/Status';
import { Sparkline } from './plots';
import { stepsOf, sumOf, useStats } from './stats';

const states: ServerState[] = ['failed', 'login', 'starting', 'running', 'ready'];
const numeric = ['Tools', 'Calls', 'Errors', 'Median'];

/** Servers that need someone come first. The rest keep their places as they start and stop. */
function urgencyOf({ state, left_out }: Server): number {
  return [state === 'failed', state === 'login', left_out.length > 0, true].indexOf(true);
}

export function ServerTable({ servers }: { servers: Server[] }) {
  const [filter, setFilter] = useState('');
  const [onlyState, setOnlyState] = useState<ServerState>();
  const stats = useStats();
  const byState = Map.groupBy(servers, ({ state }) => state);
  const fitting = (onlyState ? (byState.get(onlyState) ?? []) : servers)
    .filter(({ id, description, target }) => matches(filter, id, description, target))
    .sort((a, b) => urgencyOf(a) - urgencyOf(b) || compareNames(a.id, b.id));
  const [shown, more] = useFirst(fitting, 50);
  return (
    <>
      <div class="row wrap">
        <SearchBox label="Filter servers" value={filter} onChange={setFilter} />
        {states
          .filter((state) => byState.has(state) || state === onlyState)
          .map((state) => (
            <button
              key={state}
              class="chip"
              aria-pressed={state === onlyState}
              onClick={() => setOnlyState(state === onlyState ? undefined : state)}
            >
              <Status word={state} /> {byState.get(state)?.length ?? 0}
            </button>
          ))}
      </div>
      {shown.length === 0 ? (
        <Empty icon="search" title="No server fits this filter" />
      ) : (
        <Table
          label="Servers"
          columns={['Server', 'State', 'Target', ...numeric, 'Last hour']}
          numeric={numeric}
        >
          {shown.map((server) => (
            <Row key={server.id} server={server} stats={stats} />
          ))}
        </Table>
      )}
      {more}
    </>
  );
}

function Row({ server, stats }: { server: Server; stats?: Stats }) {
  const steps = stepsOf(stats, server.id);
  const { calls, errors, p50_ms } = sumOf(steps);
  const remark = server.error?.message ?? (server.description || server.workspace);
  return (
    <tr>
      <th scope="row" class="prose">
        <a href={linkTo('servers', server.id)}>{server.name}</a>{' '}
        {server.left_out.length > 0 && (
          <span class="badge warning">{server.left_out.length} not served</span>
        )}
        <small class={`remark ${server.error ? 'bad' : 'muted'}`}>{remark}</small>
      </th>
      <td>
        <Status word={server.state} />
      </td>
      <td class="muted">
        <span class="badge">{server.transport}</span> {server.target}
      </td>
      <td class="number">{formatCount(server.tools)}</td>
      <td class="number">{calls > 0 && formatCount(calls)}</td>
      <td class="number bad">{errors > 0 && formatCount(errors)}</td>
      <td class="number">{calls > 0 && formatDuration(p50_ms)}</td>
      <td>{stats && calls > 0 && <Sparkline steps={steps} now={stats.now} />}</td>
    </tr>
  );
}
