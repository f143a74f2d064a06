import type { ComponentChildren, FunctionComponent } from 'preact';
import { useEffect, useErrorBoundary, useRef } from 'preact/hooks';
import { asFailure, send } from '../api/client';
import { keepKey } from '../api/key';
import type { Role } from '../api/types';
import { useAction } from '../hooks/action';
import { useStore } from '../hooks/store';
import { ActivityPage } from '../pages/activity/ActivityPage';
import { GraphPage } from '../pages/graph/GraphPage';
import { ServersPage } from '../pages/servers/ServersPage';
import { ToolsPage } from '../pages/tools/ToolsPage';
import { WidgetsPage } from '../pages/widgets/WidgetsPage';
import { Icon, IconButton, type IconName } from '../ui/Icon';
import { Empty, FailureNote } from '../ui/states';
import { hasRole, useMe } from './me';
import { linkTo, useRoute } from './route';
import { switchTheme, theme } from './theme';

interface Page {
  name: string;
  title: string;
  icon: IconName;
  needs: Role;
  View: FunctionComponent;
}

const pages: Page[] = [
  { name: 'graph', title: 'Graph', icon: 'gateway', needs: 'viewer', View: GraphPage },
  { name: 'servers', title: 'Servers', icon: 'instance', needs: 'viewer', View: ServersPage },
  { name: 'tools', title: 'Tools', icon: 'tool', needs: 'viewer', View: ToolsPage },
  { name: 'activity', title: 'Activity', icon: 'activity', needs: 'admin', View: ActivityPage },
  { name: 'widgets', title: 'Widgets', icon: 'widgets', needs: 'viewer', View: WidgetsPage },
];

export function Frame() {
  const me = useMe();
  const route = useRoute();
  const offered = pages.filter(({ needs }) => hasRole(me, needs));
  const page = offered.find(({ name }) => name === route.page);
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.title = page ? `${page.title} · Fleetgate` : 'Fleetgate';
  }, [page]);
  return (
    <>
      <button class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <header class="top-bar">
        <a class="brand" href="#/">
          <img src="/icon.svg" alt="" width={24} height={24} />
          Fleetgate
        </a>
        <nav aria-label="Pages">
          {offered.map(({ name, title, icon }) => (
            <a key={name} href={linkTo(name)} aria-current={name === page?.name && 'page'}>
              <Icon name={icon} />
              {title}
            </a>
          ))}
        </nav>
        <Account />
      </header>
      <main ref={main} tabIndex={-1} key={`${route.page}/${route.part}`}>
        <Guard>
          {page ? (
            <page.View />
          ) : (
            <Empty icon="search" title="There is no such page">
              It may need a higher role. <a href="#/">Go to the graph</a>
            </Empty>
          )}
        </Guard>
      </main>
    </>
  );
}

function Account() {
  const { principal, role, version } = useMe();
  const isDark = useStore(theme) === 'dark';
  const signOut = useAction(() => send('DELETE', '/api/sign-in').finally(() => keepKey(null)));
  return (
    <div class="account">
      <span class="muted clipped" title={`Fleetgate ${version}`}>
        {principal} · {role}
      </span>
      <IconButton
        icon={isDark ? 'sun' : 'moon'}
        label={isDark ? 'Use the light theme' : 'Use the dark theme'}
        onClick={switchTheme}
      />
      <IconButton icon="leave" label="Sign out" onClick={signOut.run} />
    </div>
  );
}

/** Keeps the navigation alive if a page cannot show what it was given. */
function Guard({ children }: { children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary(reportError) as [unknown, () => void];
  if (!error) return <>{children}</>;
  return (
    <div class="page">
      <FailureNote failure={asFailure(error)} onRetry={retry} />
    </div>
  );
}
