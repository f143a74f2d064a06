import { useState } from 'preact/hooks';
import { keysOf, removeWidget, runWidget, saveWidget, type Widget } from '../../api/widgets';
import { useAction } from '../../hooks/action';
import { useQuery } from '../../hooks/query';
import { useRole } from '../../shell/me';
import { JsonBlock } from '../../ui/code';
import { RemovalDialog } from '../../ui/Dialog';
import { formatDuration, formatTime } from '../../ui/format';
import { IconButton } from '../../ui/Icon';
import { Card } from '../../ui/layout';
import { FailureNote, Loaded, Note } from '../../ui/states';
import { Readings } from './Readings';
import { WidgetDialog } from './WidgetDialog';

interface Props {
  widget: Widget;
  onChange: () => void;
}

export function WidgetCard({ widget, onChange }: Props) {
  const [dialog, setDialog] = useState<'edit' | 'remove'>();
  const isAdmin = useRole('admin');
  const title = widget.title || widget.name;
  function closeDialog() {
    setDialog(undefined);
    onChange();
  }
  // One that a file declares can only be changed there.
  const actions = isAdmin && !widget.source && (
    <>
      <IconButton icon="pencil" label="Edit" onClick={() => setDialog('edit')} />
      {!widget.shipped && (
        <IconButton icon="close" label="Remove" onClick={() => setDialog('remove')} />
      )}
    </>
  );
  return (
    <Card title={title} actions={actions}>
      {!widget.error ? (
        <LiveResult widget={widget} />
      ) : widget.error.code === 'authorization-denied' ? (
        <Permission widget={widget} onChange={onChange} />
      ) : (
        <FailureNote failure={widget.error} />
      )}
      {dialog === 'edit' && <WidgetDialog widget={widget} onClose={closeDialog} />}
      {dialog === 'remove' && (
        <RemovalDialog
          title={`Remove ${title}?`}
          remove={() => removeWidget(widget.name).then(closeDialog)}
          onClose={closeDialog}
        >
          The card goes for everyone. Its tool stays.
        </RemovalDialog>
      )}
    </Card>
  );
}

function LiveResult({ widget }: { widget: Widget }) {
  const everyMs = widget.interval_s * 1000;
  const query = useQuery(
    JSON.stringify(keysOf(widget)),
    async (signal) => ({ result: await runWidget(widget.name, signal), time: Date.now() }),
    { everyMs },
  );
  return (
    <>
      <Loaded query={query}>
        {({ result }) => <Readings result={result} fields={widget.fields ?? []} />}
      </Loaded>
      <footer class="row spread">
        <small class="muted">
          {widget.tool} · every {formatDuration(everyMs)}
          {query.data && ` · ${formatTime(query.data.time)}`}
        </small>
        <IconButton icon="refresh" label="Call again now" onClick={query.reload} />
      </footer>
    </>
  );
}

/** Shows the very call that an admin would allow. */
function Permission({ widget, onChange }: Props) {
  const isAdmin = useRole('admin');
  const allowing = useAction(() =>
    saveWidget(widget.name, { ...keysOf(widget), allow: true }).then(onChange),
  );
  return (
    <>
      <Note tone="warning">
        <code>{widget.tool}</code> does not declare itself read-only, so this card waits until an
        admin allows its call.
      </Note>
      <JsonBlock value={widget.arguments ?? {}} />
      <FailureNote failure={allowing.failure} />
      {widget.source && (
        <p class="muted">
          To allow it, give it its <code>"server"</code> and <code>"allow": true</code> in{' '}
          {widget.source}, and import that again.
        </p>
      )}
      {isAdmin && !widget.source && (
        <div class="row">
          <button class="primary" aria-busy={allowing.isBusy} onClick={() => allowing.run()}>
            Allow this call
          </button>
        </div>
      )}
    </>
  );
}
