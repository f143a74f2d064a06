import type { GraphEdge, GraphNode } from '../../api/graph';
import { linkTo } from '../../shell/route';
import { formatTime } from '../../ui/format';
import { IconButton } from '../../ui/Icon';
import { Facts, useFirst } from '../../ui/layout';
import { Status } from '../../ui/Status';
import { NodeButton, type PickNode } from './NodeButton';
import { graphLink } from './question';
import { typeNames, type Subgraph } from './subgraph';

const percent = (confidence: number) => `${Math.round(confidence * 100)}%`;

interface Props {
  node: GraphNode;
  graph: Subgraph;
  onPick: PickNode;
  onStartPath: () => void;
  /** Absent if there is nothing more to show around this node. */
  onExpand?: () => void;
  onClose: () => void;
}

export function NodeDetails({ node, graph, onPick, onStartPath, onExpand, onClose }: Props) {
  const { id } = node;
  return (
    <section class="stack" aria-label="Details">
      <header>
        <div class="row spread">
          <h2>{node.label}</h2>
          <IconButton icon="close" label="Close the details" onClick={onClose} />
        </div>
        <p class="row muted">
          <Status word={node.health} /> {typeNames[node.type]}
        </p>
      </header>
      <div class="row wrap">
        <a class="button primary" href={graphLink({ kind: 'impact', of: id })}>
          What if this fails?
        </a>
        <button onClick={onStartPath}>Find a path</button>
        <a class="button" href={graphLink({ kind: 'focus', of: id }, id)}>
          Focus
        </a>
        {onExpand && <button onClick={onExpand}>Expand</button>}
        {node.type === 'instance' && (
          <a class="button" href={linkTo('servers', node.ref)}>
            Open the server
          </a>
        )}
      </div>
      <div>
        <h3>Evidence</h3>
        {node.evidence.map((line) => (
          <p key={line}>{line}</p>
        ))}
      </div>
      <Facts
        facts={{
          Id: <code>{id}</code>,
          Addresses: node.addresses.join(', '),
          Confidence: percent(node.confidence),
          'Last seen': formatTime(node.last_seen),
        }}
      />
      <Neighbors
        title="Used by"
        end="from"
        edges={graph.edgesInto(id)}
        graph={graph}
        onPick={onPick}
      />
      <Neighbors
        title="Leads to"
        end="to"
        edges={graph.edgesOutOf(id)}
        graph={graph}
        onPick={onPick}
      />
    </section>
  );
}

function Neighbors(props: {
  title: string;
  end: 'from' | 'to';
  edges: GraphEdge[];
  graph: Subgraph;
  onPick: PickNode;
}) {
  const [edges, more] = useFirst(props.edges, 8);
  if (edges.length === 0) return null;
  return (
    <div>
      <h3>{props.title}</h3>
      {edges.map((edge) => {
        const node = props.graph.nodes.get(edge[props.end]);
        const remarks = [
          ...edge.evidence,
          edge.optional && 'optional',
          edge.confidence < 1 && `${percent(edge.confidence)} sure`,
        ];
        return (
          node && (
            <div key={node.id} class="neighbor">
              <NodeButton node={node} onPick={props.onPick} />
              <small class="muted">{remarks.filter(Boolean).join(' · ')}</small>
            </div>
          )
        );
      })}
      {more}
    </div>
  );
}
