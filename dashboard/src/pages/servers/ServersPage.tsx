import { useState } from 'preact/hooks';
import { get } from '../../api/client';
import type { Fleet } from '../../api/types';
import { useQuery, type Query } from '../../hooks/query';
import { useRole } from '../../shell/me';
import { linkTo, useRoute } from '../../shell/route';
import { counted } from '../../ui/format';
import { Icon } from '../../ui/Icon';
import { PageHeader } from '../../ui/layout';
import { Empty, FailureNote, Loaded } from '../../ui/states';
import { AddDialog } from './AddDialog';
import { ImportDialog } from './ImportDialog';
import { ServerDetails } from './ServerDetails';
import { ServerTable } from './ServerTable';

export function ServersPage() {
  const { part: id } = useRoute();
  const query = useQuery('fleet', (signal) => get<Fleet>('/api/servers', {}, signal), {
    everyMs: 2000,
  });
  if (!id) return <Overview query={query} />;
  return (
    <div class="page">
      <div>
        <a href={linkTo('servers')}>← All servers</a>
      </div>
      <Loaded query={query}>
        {({ servers, catalog_generation }) => {
          const server = servers.find((one) => one.id === id);
          return server ? (
            <ServerDetails
              server={server}
              generation={catalog_generation}
              onChange={query.reload}
            />
          ) : (
            <Empty icon="search" title="There is no such server">
              It may have been removed, or your profile may not allow it.
            </Empty>
          );
        }}
      </Loaded>
    </div>
  );
}

function Overview({ query }: { query: Query<Fleet> }) {
  const [dialog, setDialog] = useState<'add' | 'import'>();
  const [mayAdd, mayImport] = [useRole('operator'), useRole('admin')];
  function closeDialog() {
    setDialog(undefined);
    query.reload();
  }
  return (
    <div class="page">
      <PageHeader title="Servers" summary={query.data && <Summary fleet={query.data} />}>
        {mayImport && (
          <button onClick={() => setDialog('import')}>
            <Icon name="upload" /> Import
          </button>
        )}
        {mayAdd && (
          <button class="primary" onClick={() => setDialog('add')}>
            <Icon name="plus" /> Add a server
          </button>
        )}
      </PageHeader>
      <FailureNote failure={query.data?.error} />
      <Loaded query={query}>
        {({ servers }) =>
          servers.length > 0 ? (
            <ServerTable servers={servers} />
          ) : (
            <Empty icon="instance" title="No servers yet">
              {mayImport
                ? 'Import the config of a client that you already use, or add a server by its command or URL.'
                : 'Your profile allows none so far. An admin can change that.'}
            </Empty>
          )
        }
      </Loaded>
      {dialog === 'add' && <AddDialog onClose={closeDialog} />}
      {dialog === 'import' && <ImportDialog onClose={closeDialog} />}
    </div>
  );
}

function Summary({ fleet }: { fleet: Fleet }) {
  const tools = fleet.servers.reduce((sum, server) => sum + server.tools, 0);
  return (
    <>
      {counted(fleet.servers.length, 'server')} · {counted(tools, 'tool')} · generation{' '}
      {fleet.catalog_generation} ·{' '}
      <code title={fleet.snapshot_digest}>{fleet.snapshot_digest.slice(0, 12)}</code>
    </>
  );
}
