import { useEffect, useRef, useState } from 'preact/hooks';
import { asFailure, isReachable } from '../api/client';
import type { Failure } from '../api/types';
import { useStore } from './store';
import { isTabVisible, pause } from './timing';

export interface Query<T> {
  /** The last answer. It stays while a repeat is under way, or has failed. */
  data?: T;
  failure?: Failure;
  reload: () => void;
}

interface Options {
  everyMs?: number;
  /** Shows the answer for the previous key until the new one comes, so that a search is steady. */
  keepsPrevious?: boolean;
}

/**
 * Loads now, whenever `key` changes, and when the node or the tab comes back. `key` must name all
 * that `load` depends on.
 */
export function useQuery<T>(
  key: string,
  load: (signal: AbortSignal) => Promise<T>,
  { everyMs, keepsPrevious = false }: Options = {},
): Query<T> {
  const [state, setState] = useState<{ key: string; data?: T; failure?: Failure }>({ key });
  const [attempt, setAttempt] = useState(0);
  const isVisible = useStore(isTabVisible);
  const isActive = useStore(isReachable) && (isVisible || everyMs === undefined);
  const latestLoad = useRef(load);
  latestLoad.current = load;

  useEffect(() => {
    if (!isActive) return undefined;
    const controller = new AbortController();
    const { signal } = controller;
    async function loadOnce() {
      try {
        const data = await latestLoad.current(signal);
        if (!signal.aborted) setState({ key, data });
      } catch (error) {
        // The shell speaks for an outage, and its end starts this load again.
        if (signal.aborted || !isReachable.value) return;
        setState((old) => ({ ...(old.key === key && old), key, failure: asFailure(error) }));
      }
    }
    async function keepLoading(intervalMs: number) {
      while (!signal.aborted) {
        await loadOnce();
        await pause(intervalMs, signal);
      }
    }
    void (everyMs === undefined ? loadOnce() : keepLoading(everyMs));
    return () => controller.abort();
  }, [key, attempt, isActive, everyMs]);

  const reload = () => setAttempt((count) => count + 1);
  if (state.key !== key && !keepsPrevious) return { reload };
  return { data: state.data, failure: state.failure, reload };
}
