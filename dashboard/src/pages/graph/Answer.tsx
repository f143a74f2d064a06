import type { BlastRadius, GraphNode, GraphPage, Impact } from '../../api/graph';
import { linkTo } from '../../shell/route';
import { counted } from '../../ui/format';
import { useFirst } from '../../ui/layout';
import { NodeButton, type PickNode } from './NodeButton';

export function PathAnswer({ path, onPick }: { path: GraphPage; onPick: PickNode }) {
  const isFound = path.nodes.length > 0;
  return (
    <section class="stack" aria-label="Path">
      <h2>{isFound ? `A path of ${counted(path.edges.length, 'step')}` : 'There is no path'}</h2>
      {!isFound && <p class="muted">Neither of these nodes leads to the other.</p>}
      <div>
        {path.nodes.map((node) => (
          <NodeButton key={node.id} node={node} onPick={onPick} />
        ))}
      </div>
    </section>
  );
}

const impactTitles: [Impact, string][] = [
  ['broken', 'Would break'],
  ['degraded', 'Would be degraded'],
  ['unreachable', 'Would be out of reach'],
];

export function ImpactAnswer({ impact, onPick }: { impact: BlastRadius; onPick: PickNode }) {
  const [failed, ...others] = impact.nodes;
  const [tools, moreTools] = useFirst(impact.tools, 12);
  const atLeast = impact.next_cursor === null ? '' : 'At least ';
  return (
    <section class="stack" aria-label="Impact">
      <header>
        <h2>If {failed?.label} fails</h2>
        <p class="muted">
          {others.length + tools.length === 0
            ? 'Nothing else is known to need it.'
            : `${atLeast}${counted(others.length, 'other node')} and ${counted(impact.tools.length, 'tool')} would be affected.`}
        </p>
      </header>
      {impactTitles.map(([kind, title]) => (
        <Affected
          key={kind}
          title={title}
          nodes={others.filter((node) => node.impact === kind)}
          onPick={onPick}
        />
      ))}
      {tools.length > 0 && (
        <div>
          <h3>Tools</h3>
          {tools.map((name) => (
            <div key={name}>
              <a href={linkTo('tools', '', { name })}>
                <code>{name}</code>
              </a>{' '}
              {impact.degraded_tools.includes(name) && <small class="muted">only degraded</small>}
            </div>
          ))}
          {moreTools}
        </div>
      )}
    </section>
  );
}

function Affected(props: { title: string; nodes: GraphNode[]; onPick: PickNode }) {
  const [nodes, more] = useFirst(props.nodes, 8);
  if (nodes.length === 0) return null;
  return (
    <div role="group" aria-label={props.title}>
      <h3>{props.title}</h3>
      {nodes.map((node) => (
        <NodeButton key={node.id} node={node} word={node.impact} onPick={props.onPick} />
      ))}
      {more}
    </div>
  );
}
