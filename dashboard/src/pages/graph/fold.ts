// Chooses what to draw. Where a node has many children, the least notable become one "+N more".

import { nodeTypes, type GraphEdge, type GraphNode, type NodeType } from '../../api/graph';
import { compareNames } from '../../ui/format';
import { closure, isTroubled, type Subgraph } from './subgraph';

const shownServers = 12;
const shownOthers = 6;
const shownPerOpening = 12;

export interface Fold {
  id: string;
  /** Absent for a fold of nodes that nothing leads to. */
  parent?: string;
  type: NodeType;
  hidden: GraphNode[];
}

export interface Folded {
  nodes: GraphNode[];
  edges: GraphEdge[];
  folds: Fold[];
}

export interface Interest {
  /** Nodes that the user asked for. They are always drawn. */
  pinned: string[];
  /** Nodes of a path or a blast radius. They come first. */
  marked: string[];
  /** A fold's id, once for each time that it was opened. */
  openings: string[];
}

/** One way to each of these nodes, so that the many users of one do not crowd out the others. */
function waysTo(graph: Subgraph, ids: string[]): Set<string> {
  return closure(ids, (id) =>
    graph
      .edgesInto(id)
      .slice(0, 1)
      .map(({ from }) => from),
  );
}

function notableFirst(graph: Subgraph, { pinned, marked }: Interest) {
  const troubled = [...graph.nodes.values()].filter(isTroubled).map(({ id }) => id);
  const near = pinned.flatMap((id) => graph.edgesInto(id).map(({ from }) => from));
  const ranks = [
    waysTo(graph, pinned),
    new Set(marked),
    new Set(near),
    new Set(troubled),
    waysTo(graph, troubled),
  ];
  const rankOf = ({ id }: GraphNode) => [...ranks.map((ids) => ids.has(id)), true].indexOf(true);
  return (a: GraphNode, b: GraphNode) => rankOf(a) - rankOf(b) || compareNames(a.label, b.label);
}

/** The nodes that nothing leads to, and one of each cycle that nothing leads into. */
function rootsOf(graph: Subgraph): GraphNode[] {
  const all = [...graph.nodes.values()];
  const roots = all.filter(({ id }) => graph.edgesInto(id).length === 0);
  const reached = graph.below(roots.map(({ id }) => id));
  for (const node of all) {
    if (reached.has(node.id)) continue;
    roots.push(node);
    for (const id of graph.below([node.id])) reached.add(id);
  }
  return roots;
}

export function fold(graph: Subgraph, interest: Interest): Folded {
  const compare = notableFirst(graph, interest);
  const shown = new Set<GraphNode>();
  const folds: Fold[] = [];

  function showSome(siblings: GraphNode[], parent?: string) {
    for (const type of nodeTypes) {
      const id = `fold:${type}:${parent ?? ''}`;
      const opened = interest.openings.filter((opening) => opening === id).length;
      const room = (type === 'instance' ? shownServers : shownOthers) + opened * shownPerOpening;
      const ranked = siblings.filter((node) => node.type === type).sort(compare);
      // A fold of one would take the room of the node that it hides.
      const hidden = ranked.length > room + 1 ? ranked.splice(room) : [];
      for (const node of ranked) shown.add(node);
      folds.push({ id, parent, type, hidden });
    }
  }

  const nodesOf = (ids: string[]) => ids.flatMap((id) => graph.nodes.get(id) ?? []);
  showSome(rootsOf(graph));
  for (const node of nodesOf(interest.pinned)) shown.add(node);
  for (const { id } of shown) showSome(nodesOf(graph.edgesOutOf(id).map(({ to }) => to)), id);

  const ids = new Set([...shown].map(({ id }) => id));
  return {
    nodes: [...shown].sort((a, b) => compareNames(a.label, b.label)),
    edges: [...graph.edges.values()].filter(({ from, to }) => ids.has(from) && ids.has(to)),
    folds: folds
      .map((one) => ({ ...one, hidden: one.hidden.filter(({ id }) => !ids.has(id)) }))
      .filter(({ hidden }) => hidden.length > 0),
  };
}
