import { useEffect } from 'preact/hooks';
import { isReachable } from '../api/client';
import { useStore } from '../hooks/store';
import { pause } from '../hooks/timing';
import { Icon } from '../ui/Icon';

const retryMs = 1000;
const patienceMs = 5000;

async function awaitNode(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await pause(retryMs, signal);
    const attempt = fetch('/healthz', { signal: AbortSignal.timeout(patienceMs) });
    if ((await attempt.catch(() => undefined))?.ok) isReachable.set(true);
  }
}

/** Says that the node is away, and looks for it. Queries and streams rest until it is back. */
export function Outage() {
  const isAway = !useStore(isReachable);
  useEffect(() => {
    const controller = new AbortController();
    if (isAway) void awaitNode(controller.signal);
    return () => controller.abort();
  }, [isAway]);
  if (!isAway) return null;
  return (
    <p class="outage" role="alert">
      <Icon name="degraded" />
      The node cannot be reached, so this page may be out of date. Trying again…
    </p>
  );
}
