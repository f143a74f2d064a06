import { useState } from 'preact/hooks';
import { listWidgets } from '../../api/widgets';
import { useQuery } from '../../hooks/query';
import { useRole } from '../../shell/me';
import { Icon } from '../../ui/Icon';
import { PageHeader } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';
import { WidgetCard } from './WidgetCard';
import { WidgetDialog } from './WidgetDialog';

export function WidgetsPage() {
  const isAdmin = useRole('admin');
  const [isAdding, setIsAdding] = useState(false);
  const query = useQuery('widgets', listWidgets, { everyMs: 10_000 });
  function closeDialog() {
    setIsAdding(false);
    query.reload();
  }
  return (
    <div class="page">
      <PageHeader
        title="Widgets"
        summary="Each card calls one tool, as you, while this page is open"
      >
        {isAdmin && (
          <button class="primary" onClick={() => setIsAdding(true)}>
            <Icon name="plus" /> Add a widget
          </button>
        )}
      </PageHeader>
      <Loaded query={query}>
        {(widgets) =>
          widgets.length > 0 ? (
            <div class="widgets">
              {widgets.map((widget) => (
                <WidgetCard key={widget.name} widget={widget} onChange={query.reload} />
              ))}
            </div>
          ) : (
            <Empty icon="widgets" title="No widgets yet">
              A widget keeps a tool's answer in view, such as the open issues or a room's
              temperature. {isAdmin ? 'Add one here, or in a fleet file.' : 'An admin can add one.'}
            </Empty>
          )
        }
      </Loaded>
      {isAdding && (
        <WidgetDialog takenNames={query.data?.map(({ name }) => name)} onClose={closeDialog} />
      )}
    </div>
  );
}
