// Turns what is to be drawn into Cytoscape's elements. drawing-style.ts gives their classes a look.

import type { ElementDefinition } from 'cytoscape';
import { nodeTypes, type Ends, type GraphEdge, type NodeType } from '../../api/graph';
import { formatCount } from '../../ui/format';
import { lookOf } from '../../ui/Status';
import { curveThrough } from './curve';
import { labelFont, labelPadding } from './drawing-style';
import type { Fold, Folded } from './fold';
import { layOut, nodeHeight, type Layout } from './layout';
import { markedIn, type Scene } from './scene';
import { edgeId, isTroubled, isWeak, typeNames } from './subgraph';

const labelWidthMax = 170;
const ruler = new OffscreenCanvas(1, 1).getContext('2d');

function widthOf(label: string): number {
  if (ruler) ruler.font = `${labelFont.weight} ${labelFont.size}px ${labelFont.family}`;
  return Math.min(ruler?.measureText(label).width ?? Infinity, labelWidthMax) + labelPadding + 4;
}

export function foldLabel({ hidden, parent = '' }: Fold, { impact, crowded }: Scene): string {
  const affected = new Set(impact?.nodes.map(({ id }) => id));
  const notable = hidden.filter((node) => (impact ? affected.has(node.id) : isTroubled(node)));
  const more = `+${formatCount(hidden.length)} ${crowded.has(parent) ? 'or more' : 'more'}`;
  if (notable.length === 0) return more;
  return `${more}, ${formatCount(notable.length)} ${impact ? 'affected' : 'failing'}`;
}

/** The nodes to bring forward: those of an answer, or else those in line with the selected one. */
function emphasised(scene: Scene, selected = ''): Set<string> | undefined {
  const { graph, path, impact } = scene;
  if (path ?? impact) return new Set(markedIn(scene).map(({ id }) => id));
  const type = graph.nodes.get(selected)?.type;
  if (type === undefined || type === 'gateway' || scene.question.kind === 'focus') return undefined;
  // The line ends at the gateway, as the edges do not say which agent may use which server.
  if (type === 'agent')
    return new Set([selected, ...graph.edgesOutOf(selected).map(({ to }) => to)]);
  const line = [...graph.above([selected]), ...graph.below([selected])];
  return new Set(line.filter((id) => graph.nodes.get(id)?.type !== 'agent'));
}

const classesOf = (flags: Record<string, boolean | undefined>) =>
  Object.keys(flags).filter((name) => flags[name]);

export function elementsOf(scene: Scene, { nodes, edges, folds }: Folded, selected?: string) {
  const impacts = new Map(scene.impact?.nodes.map(({ id, impact }) => [id, impact]));
  const bright = emphasised(scene, selected);
  const isFaded = (...ids: string[]) => bright && !ids.every((id) => bright.has(id));

  const boxes = [
    ...nodes.map(({ id, type, label, health }) => {
      const { tone, icon } = lookOf(impacts.get(id) ?? health);
      const classes = classesOf({ [tone]: true, chosen: id === selected, faded: isFaded(id) });
      return { id, type, label, symbol: type, glyph: icon, tone, classes };
    }),
    ...folds.map((fold) => {
      const faded = fold.hidden.every(({ id }) => isFaded(id));
      const classes = classesOf({ fold: true, faded });
      return {
        id: fold.id,
        type: fold.type,
        label: foldLabel(fold, scene),
        symbol: fold.type,
        glyph: 'plus',
        tone: 'muted',
        classes,
      };
    }),
  ].map((box) => ({ ...box, width: widthOf(box.label) }));
  const foldEdges = folds.flatMap(({ id, parent }) => (parent ? [{ from: parent, to: id }] : []));
  const layout = layOut(boxes, [...edges, ...foldEdges]);

  const pathEdges = scene.path && new Set(scene.path.edges.map(edgeId));
  function edgeClasses(edge: GraphEdge): string[] {
    const faded = pathEdges ? !pathEdges.has(edgeId(edge)) : isFaded(edge.from, edge.to);
    const { tone } = lookOf((!faded && impacts.get(edge.to)) || edge.health);
    return classesOf({ [tone]: true, weak: isWeak(edge), faded, traced: bright && !faded });
  }

  return [
    ...boxes.map(({ classes, ...data }): ElementDefinition => {
      const { x = 0, y = 0, width } = layout.slots.get(data.id) ?? {};
      return { data: { ...data, width }, position: { x, y }, classes: ['box', ...classes] };
    }),
    ...headings(boxes, layout),
    ...edges.map((edge) => edgeElement(edge, layout, edgeClasses(edge))),
    ...foldEdges.map((edge) =>
      edgeElement(edge, layout, classesOf({ faded: bright !== undefined })),
    ),
  ];
}

function edgeElement(edge: Ends, { routes }: Layout, classes: string[]): ElementDefinition {
  const route = routes.get(edge);
  return {
    data: {
      id: edgeId(edge),
      source: edge.from,
      target: edge.to,
      ...(route && curveThrough(route)),
    },
    classes: [...classes, route ? 'forward' : 'backward'],
  };
}

/** A title above the columns of each type. */
function headings(boxes: { id: string; type: NodeType }[], { slots }: Layout): ElementDefinition[] {
  const y = Math.min(...[...slots.values()].map((slot) => slot.y)) - nodeHeight - 10;
  return nodeTypes.flatMap((type) => {
    const own = boxes.flatMap((box) => (box.type === type && slots.get(box.id)) || []);
    if (own.length === 0) return [];
    const left = Math.min(...own.map(({ x, width }) => x - width / 2));
    const right = Math.max(...own.map(({ x, width }) => x + width / 2));
    const label = (type === 'gateway' ? type : `${typeNames[type]}s`).toUpperCase();
    const data = { id: `heading:${type}`, label, width: right - left };
    return [{ data, position: { x: (left + right) / 2, y }, classes: ['heading'] }];
  });
}
