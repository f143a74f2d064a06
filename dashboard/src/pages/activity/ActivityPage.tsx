import { useRoute } from '../../shell/route';
import { PageHeader, Tabs } from '../../ui/layout';
import { Actors, Sessions } from './Actors';
import { AuditLog } from './AuditLog';

export function ActivityPage() {
  const { part } = useRoute();
  return (
    <div class="page">
      <PageHeader title="Activity" summary="What the node is doing, as it happens">
        <Tabs
          page="activity"
          current={part}
          titles={{ '': 'Audit log', sessions: 'Sessions', actors: 'Actors' }}
        />
      </PageHeader>
      {part === 'actors' ? <Actors /> : part === 'sessions' ? <Sessions /> : <AuditLog />}
    </div>
  );
}
