import { useEffect, useMemo, useState } from 'preact/hooks';
import { useKey } from '../../hooks/key';
import { goTo, replaceWith, useRoute } from '../../shell/route';
import { Switch } from '../../ui/forms';
import { FailureNote, Loading } from '../../ui/states';
import { ImpactAnswer, PathAnswer } from './Answer';
import { Canvas } from './Canvas';
import { useExploration } from './exploration';
import { fold } from './fold';
import { useLiveScene } from './live-scene';
import { NodeDetails } from './NodeDetails';
import { NodeList } from './NodeList';
import { NodeSearch } from './NodeSearch';
import { Gaps, Troubles } from './Notices';
import { Panel } from './Panel';
import { graphLink, overview, questionIn } from './question';
import { interestIn } from './scene';

const views = ['Diagram', 'List'] as const;

/** On a phone the diagram would be too small to read. */
const firstView = (): (typeof views)[number] => (innerWidth < 600 ? 'List' : 'Diagram');

export function GraphPage() {
  const { parameters } = useRoute();
  const question = questionIn(parameters);
  const selected = parameters.get('node') ?? undefined;
  const [view, setView] = useState(firstView);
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
    if (selected !== undefined && isHidden && !explored.pinned.includes(selected)) pin(selected);
  }, [selected, isHidden, explored]);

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

  useKey('Escape', () => (selected === undefined ? goTo(graphLink(overview)) : pick()));

  return (
    <div class="graph-page">
      <h1 class="unseen">Graph</h1>
      <div class="row wrap graph-toolbar">
        <NodeSearch onPick={pick} />
        {question.kind === 'overview' ? (
          scene && <Troubles scene={scene} onPick={pick} />
        ) : (
          <a class="button" href={graphLink(overview)}>
            ← Back to the overview
          </a>
        )}
        <Switch label="View" choices={views} value={view} onChange={setView} />
      </div>
      <div class="graph-stage">
        <div class="stack graph-notices">
          <FailureNote failure={failure} onRetry={reload} />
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
        <Panel subject={node?.id ?? graphLink(scene.question)}>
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
        </Panel>
      )}
    </div>
  );
}
