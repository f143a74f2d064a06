import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Delta, GraphEvent } from '../../api/graph';
import { useQuery, type Query } from '../../hooks/query';
import { useStream } from '../../hooks/stream';
import type { Question } from './question';
import { loadScene, type Exploration, type Scene } from './scene';

/** However fast the graph changes, it is loaded again no more often than this. */
const reloadAfterMs = 800;
/** Beyond this many deltas, a reload is cheaper than applying them all. */
const changesMax = 50;

interface Change {
  number: number;
  delta: Delta;
}

/** Whether a delta may change which nodes belong in a scene, and not only how they are. */
function outdates(delta: Delta, { question, isWhole, graph }: Scene): boolean {
  return (
    !isWhole || question.kind !== 'overview' || delta.nodes.some(({ id }) => !graph.nodes.has(id))
  );
}

/**
 * A scene that follows the stream. Each delta shows at once on the nodes that are loaded, and a
 * reload then brings those that have come to matter.
 */
export function useLiveScene(question: Question, explored: Exploration): Query<Scene> {
  const [changes, setChanges] = useState<Change[]>([]);
  const [snapshotCount, setSnapshotCount] = useState(0);
  const deltaCount = useRef(0);

  const streamFailure = useStream<GraphEvent>('/graph/stream', { snapshot: false }, (event) => {
    if (event.type === 'snapshot') setSnapshotCount((count) => count + 1);
    if (event.type !== 'delta') return;
    const change = { number: ++deltaCount.current, delta: event };
    setChanges((earlier) => [...earlier, change]);
  });

  // The load waits for the stream, or a change between the two would be missed.
  const canLoad = snapshotCount > 0 || streamFailure !== undefined;
  const { data, failure, reload } = useQuery(
    JSON.stringify([question, explored, snapshotCount, canLoad]),
    async (signal) => {
      const deltasBefore = deltaCount.current;
      return canLoad
        ? { deltasBefore, scene: await loadScene(question, explored, signal) }
        : undefined;
    },
    { keepsPrevious: true },
  );

  // A delta that came during a load may be newer than its answer, so it is applied again.
  const isUnloaded = ({ number }: Change) => number > (data?.deltasBefore ?? 0);
  const unloaded = changes.filter(isUnloaded);
  useEffect(() => setChanges((all) => all.filter(isUnloaded)), [data]);

  const isOutdated =
    data !== undefined &&
    (unloaded.length > changesMax || unloaded.some(({ delta }) => outdates(delta, data.scene)));
  useEffect(() => {
    if (!isOutdated) return undefined;
    const timer = setTimeout(reload, reloadAfterMs);
    return () => clearTimeout(timer);
  }, [isOutdated, data]);

  const scene = useMemo(() => data && unloaded.reduce(applied, data.scene), [data, changes]);
  return { data: scene, failure: failure ?? streamFailure, reload };
}

function applied(scene: Scene, { delta }: Change): Scene {
  return { ...scene, graph: scene.graph.patched(delta), missing: delta.missing };
}
