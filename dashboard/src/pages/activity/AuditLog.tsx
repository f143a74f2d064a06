import { useState } from 'preact/hooks';
import type { AuditPage, AuditRecord } from '../../api/types';
import { useStream } from '../../hooks/stream';
import { useDebounced } from '../../hooks/timing';
import { Diff } from '../../ui/code';
import { counted, formatDuration, formatTime } from '../../ui/format';
import { choicesOf, SelectField, TextField, useFields } from '../../ui/forms';
import { Table } from '../../ui/layout';
import { Empty, FailureNote, Loading, Note } from '../../ui/states';
import { Status } from '../../ui/Status';

const kinds = choicesOf(['call', 'change', 'definition', 'denial', 'login', 'read', 'loss']);
const recordsMax = 200;
/** The node cannot leave out a kind, so enough is asked for to leave some after the reads. */
const askedMax = 1000;

export function AuditLog() {
  const [values, field] = useFields({
    kind: '',
    principal: '',
    server: '',
    target: '',
    outcome: '',
  });
  const filter = {
    kind: values.kind,
    principal: useDebounced(values.principal.trim()),
    server: useDebounced(values.server.trim()),
    target: useDebounced(values.target.trim()),
    outcome: useDebounced(values.outcome.trim()),
  };
  return (
    <>
      <div class="filters">
        <SelectField label="Kind" blank="All but reads" choices={kinds} {...field('kind')} />
        <TextField label="Principal" placeholder="Anyone" {...field('principal')} />
        <TextField label="Server" placeholder="Any" {...field('server')} />
        <TextField label="Target" placeholder="Such as github__*" {...field('target')} />
        <TextField label="Outcome" placeholder="Such as tool-error" {...field('outcome')} />
      </div>
      <Records key={JSON.stringify(filter)} filter={filter} />
    </>
  );
}

function Records({ filter }: { filter: Record<string, string> }) {
  const [live, setLive] = useState<AuditPage>();
  const [paused, setPaused] = useState<AuditPage>();
  const failure = useStream<AuditPage>(
    '/api/audit',
    { ...filter, limit: askedMax, follow: true },
    ({ records, lost }) => {
      // The dashboard's own reads would bury all else.
      const wanted = filter.kind ? records : records.filter(({ kind }) => kind !== 'read');
      setLive((old) => ({
        lost,
        records: [...(old?.records ?? []), ...wanted].slice(-recordsMax),
      }));
    },
  );
  const page = paused ?? live;
  if (!page) return failure ? <FailureNote failure={failure} /> : <Loading />;
  return (
    <>
      <FailureNote failure={failure} />
      {page.lost > 0 && (
        <Note tone="warning">
          The log has lost {counted(page.lost, 'record')}, as the disk was full or too slow.
        </Note>
      )}
      <div class="row spread">
        <p class="muted">
          The newest {counted(page.records.length, 'record')}
          {paused && ', paused'}
        </p>
        <button onClick={() => setPaused(paused ? undefined : live)}>
          {paused ? 'Resume' : 'Pause'}
        </button>
      </div>
      {page.records.length > 0 ? (
        <Table
          label="Audit log"
          columns={['Time', 'Kind', 'Principal', 'Action', 'Target', 'Outcome', 'Took']}
          numeric={['Took']}
        >
          {page.records.toReversed().map((record) => (
            <Row key={record.id} record={record} />
          ))}
        </Table>
      ) : (
        <Empty icon="search" title="No record fits these filters">
          A new one that does will appear here.
        </Empty>
      )}
    </>
  );
}

function Row({ record }: { record: AuditRecord }) {
  const { time, kind, detail, duration_us } = record;
  return (
    <tr>
      <td class="muted" title={time}>
        {formatTime(time)}
      </td>
      <td>
        <span class="badge">{kind}</span>
      </td>
      <td>{record.principal}</td>
      <td>{record.action}</td>
      <td class="prose">
        <code>{record.target || record.server}</code>
        {detail && kind === 'definition' ? (
          <details>
            <summary>What changed</summary>
            <Diff text={detail} />
          </details>
        ) : (
          <small class="remark muted">{detail}</small>
        )}
      </td>
      <td>{record.outcome && <Status word={record.outcome} />}</td>
      <td class="number muted">
        {duration_us !== undefined && formatDuration(duration_us / 1000)}
      </td>
    </tr>
  );
}
