import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { goTo, replaceWith, useRoute } from '../../shell/route';
import { Switch } from '../../ui/forms';
import { FailureNote, Loading } from '../../ui/states';
import { ImpactAnswer, PathAnswer } from './Answer';
import { Canvas } from './Canvas';
import { fold } from './fold';
import { useLiveScene } from './live-scene';
import { NodeDetails } from './NodeDetails';
import { NodeList } from './NodeList';
import { NodeSearch } from './NodeSearch';
import { Gaps, Troubles } from './Notices';
import { graphLink, overview, questionIn } from './question';
import { interestIn, type Exploration } from './scene';

const views = ['Diagram', 'List'] as const;

export function GraphPage() {
  const { parameters } = useRoute();
  const question = questionIn(parameters);
  const selected = parameters.get('node') ?? undefined;
  const [view, setView] = useState<(typeof views)[number]>('Diagram');
  const [pathStart, setPathStart] = useState<string>();
  const { explored, pin, open } = useExploration(graphLink(question));
  const { data: scene, failure, reload } = useLiveScene(question, explored);
  const folded = useMemo(
    () => scene && fold(scene.graph, interestIn(scene, explored)),
    [scene, explored],
  );
  const node = selected === undefined ? undefined : scene?.graph.nodes.get(selected);

  // A search or a link can select a node that is folded away, or not loaded at all.
  const isHidden = folded !== undefined && !folded.nodes.some(({ id }) => id === selected);
  useEffect(() => {
    if (selected !== undefined && isHidden) pin(selected);
  }, [selected, isHidden]);

  const panel = useRef<HTMLElement>(null);
  useEffect(() => panel.current?.focus(), [node?.id, scene?.question.kind]);

  function pick(id?: string) {
    if (id !== undefined && folded?.folds.some((one) => one.id === id)) {
      open(id);
      return;
    }
    setPathStart(undefined);
    if (id !== undefined && pathStart !== undefined)
      goTo(graphLink({ kind: 'path', of: pathStart, to: id }));
    else replaceWith(graphLink(question, id));
  }

  function stepBack({ key }: KeyboardEvent) {
    if (key !== 'Escape') return;
    if (selected === undefined) goTo(graphLink(overview));
    else pick();
  }

  return (
    <div class="graph-page" onKeyDown={stepBack}>
      <h1 class="unseen">Graph</h1>
      <div class="row wrap graph-toolbar">
        <NodeSearch onPick={pick} />
        {question.kind !== 'overview' && (
          <a class="button" href={graphLink(overview)}>
            Back to the overview
          </a>
        )}
        {scene && <Troubles scene={scene} onPick={pick} />}
        <Switch label="View" choices={views} value={view} onChange={setView} />
      </div>
      <div class="graph-stage">
        <div class="stack graph-notices">
          {failure?.code !== 'unreachable' && <FailureNote failure={failure} onRetry={reload} />}
          {scene && <Gaps scene={scene} />}
          {pathStart !== undefined && (
            <p class="card row spread" role="status">
              Now pick the other end of the path, here or in the search.
              <button onClick={() => setPathStart(undefined)}>Cancel</button>
            </p>
          )}
        </div>
        {!scene || !folded ? (
          !failure && <Loading />
        ) : view === 'Diagram' ? (
          <Canvas
            scene={scene}
            folded={folded}
            selected={pathStart ? undefined : selected}
            onTap={pick}
          />
        ) : (
          <NodeList scene={scene} folded={folded} selected={selected} onPick={pick} />
        )}
      </div>
      {scene && (node ?? scene.path ?? scene.impact) && (
        <aside class="graph-panel" ref={panel} tabIndex={-1}>
          {node && (
            <NodeDetails
              key={node.id}
              node={node}
              graph={scene.graph}
              onPick={pick}
              onStartPath={() => setPathStart(node.id)}
              onExpand={
                scene.isWhole || explored.pinned.includes(node.id) ? undefined : () => pin(node.id)
              }
              onClose={() => pick()}
            />
          )}
          {scene.path && <PathAnswer path={scene.path} onPick={pick} />}
          {scene.impact && <ImpactAnswer impact={scene.impact} onPick={pick} />}
        </aside>
      )}
    </div>
  );
}

const unexplored: Exploration = { pinned: [], openings: [] };

/** What the user has pinned and opened. It starts afresh with each question. */
function useExploration(question: string) {
  const [kept, setKept] = useState({ question, explored: unexplored });
  const explored = kept.question === question ? kept.explored : unexplored;
  const update = (change: Partial<Exploration>) =>
    setKept({ question, explored: { ...explored, ...change } });
  return {
    explored,
    pin: (id: string) => update({ pinned: [...new Set([...explored.pinned, id])] }),
    open: (id: string) => update({ openings: [...explored.openings, id] }),
  };
}
