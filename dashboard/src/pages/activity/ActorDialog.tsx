import { get, path } from '../../api/client';
import type { Actor } from '../../api/types';
import { useQuery } from '../../hooks/query';
import { Dialog } from '../../ui/Dialog';
import { formatDuration } from '../../ui/format';
import { Facts, Table } from '../../ui/layout';
import { Loaded } from '../../ui/states';
import { Status } from '../../ui/Status';

export function ActorDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const query = useQuery(
    id,
    (signal) => get<{ actors: Actor[] }>(path`/api/actors/${id}`, {}, signal),
    { everyMs: 1000 },
  );
  return (
    <Dialog title={id} onClose={onClose}>
      <Loaded query={query}>
        {({ actors: [actor] }) => actor && <Inspection actor={actor} />}
      </Loaded>
    </Dialog>
  );
}

function Inspection({ actor }: { actor: Actor }) {
  return (
    <>
      <Facts
        facts={{
          'Stands for': actor.label,
          State: <Status word={actor.state} />,
          Parent: actor.parent,
          Process: actor.pid,
          'Last failure': actor.last_error?.message,
        }}
      />
      <Table label="Latest events" columns={['Age', 'Event']} numeric={['Age']}>
        {actor.events.toReversed().map(({ age_ms, event }, index) => (
          <tr key={index}>
            <td class="number muted">{formatDuration(age_ms)}</td>
            <td class="prose">{event}</td>
          </tr>
        ))}
      </Table>
    </>
  );
}
