// What a page shows while it has nothing to show: waiting, emptiness and failure.

import type { ComponentChildren } from 'preact';
import type { Failure } from '../api/types';
import type { Query } from '../hooks/query';
import { Icon, type IconName } from './Icon';

export function Loading() {
  return (
    <p class="loading muted" role="status">
      Loading…
    </p>
  );
}

export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <h2>{props.title}</h2>
      <p class="muted">{props.children}</p>
    </div>
  );
}

export function Note(props: { tone: 'good' | 'warning' | 'bad'; children: ComponentChildren }) {
  const icons = { good: 'healthy', warning: 'degraded', bad: 'down' } as const;
  return (
    <div class={`note ${props.tone}`} role={props.tone === 'bad' ? 'alert' : 'status'}>
      <Icon name={icons[props.tone]} />
      <div>{props.children}</div>
    </div>
  );
}

export function FailureNote({
  failure,
  onRetry,
}: {
  failure?: Failure | null;
  onRetry?: () => void;
}) {
  if (!failure) return null;
  return (
    <Note tone="bad">
      <p>{failure.message}</p>
      {failure.delivered && <p>The server may have carried out the request.</p>}
      {failure.login_url && <LoginLink url={failure.login_url} />}
      {onRetry && <button onClick={onRetry}>Try again</button>}
    </Note>
  );
}

/** The only link whose address comes from an answer, so the only one whose scheme needs a check. */
export function LoginLink({ url }: { url: string }) {
  if (!/^https?:\/\//.test(url)) return null;
  return (
    <a class="button primary" href={url} target="_blank" rel="noopener noreferrer">
      Open the login page
    </a>
  );
}

/** Shows a query's answer once there is one, and keeps showing it under a later failure. */
export function Loaded<T>(props: { query: Query<T>; children: (data: T) => ComponentChildren }) {
  const { data, failure, reload } = props.query;
  return (
    <>
      <FailureNote failure={failure} onRetry={reload} />
      {data === undefined ? !failure && <Loading /> : props.children(data)}
    </>
  );
}
