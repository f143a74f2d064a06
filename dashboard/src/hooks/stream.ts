import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { asFailure, isReachable, send, withQuery, type Parameters } from '../api/client';
import { readEvents } from '../api/events';
import type { Failure } from '../api/types';
import { useStore } from './store';
import { isTabVisible, pause } from './timing';

const reconnectMs = 1500;

/**
 * Follows an event stream, and gives its failure if it has one. A browser has only six connections
 * to the node for all its tabs, so a hidden tab lets go of the stream, and resumes it later.
 *
 * A stream resumes from its last event's id, or else from the `next` of its last answer.
 */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- it names the JSON
export function useStream<Event extends object>(
  path: string,
  parameters: Parameters,
  onEvent: (event: Event) => void,
): Failure | undefined {
  const [failure, setFailure] = useState<Failure>();
  const isVisible = useStore(isTabVisible);
  const isActive = useStore(isReachable) && isVisible;
  const address = withQuery(path, parameters);
  const position = useMemo<{ id?: string; after?: number }>(() => ({}), [address]);
  const latestHandler = useRef(onEvent);
  latestHandler.current = onEvent;

  useEffect(() => {
    if (!isActive) return undefined;
    const controller = new AbortController();
    const { signal } = controller;
    async function readToEnd() {
      const response = await send(
        'GET',
        withQuery(path, { ...parameters, after: position.after }),
        {
          signal,
          headers: position.id === undefined ? {} : { 'Last-Event-ID': position.id },
        },
      );
      for await (const { id, data } of readEvents(response)) {
        const event = JSON.parse(data) as Event & { error?: Failure; next?: number };
        setFailure(event.error);
        if (event.error) return;
        position.id = id ?? position.id;
        position.after = event.next;
        latestHandler.current(event);
      }
    }
    async function keepReading() {
      while (!signal.aborted) {
        await readToEnd().catch((error: unknown) => {
          if (!signal.aborted && isReachable.value) setFailure(asFailure(error));
        });
        await pause(reconnectMs, signal);
      }
    }
    void keepReading();
    return () => controller.abort();
  }, [address, isActive]);

  return failure;
}
