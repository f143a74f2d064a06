// Loads the part of the graph that answers a question. Only a small graph is ever loaded whole.

import { RequestError } from '../../api/client';
import { blastRadiusOf, findNodes, neighborsOf, pathBetween } from '../../api/graph';
import type { BlastRadius, GraphNode, GraphPage, MissingSource } from '../../api/graph';
import { fold, type Interest } from './fold';
import type { Question } from './question';
import { Subgraph } from './subgraph';

const wholeGraphMax = 120;
const serversMax = 1000;
const neighborsMax = 200;
const troublesMax = 8;
/** How many nodes of one layer have their children loaded without being asked. */
const unaskedMax = 40;

export interface Scene {
  question: Question;
  graph: Subgraph;
  isWhole: boolean;
  /** The nodes that have more neighbours than were loaded. */
  crowded: Set<string>;
  missing: MissingSource[];
  path?: GraphPage;
  impact?: BlastRadius;
}

/** The part of an `Interest` that does not come from the answer. */
export type Exploration = Omit<Interest, 'marked'>;

export function markedIn({ path, impact }: Pick<Scene, 'path' | 'impact'>): GraphNode[] {
  return (path ?? impact)?.nodes ?? [];
}

export function interestIn(scene: Pick<Scene, 'path' | 'impact'>, explored: Exploration): Interest {
  const marked = markedIn(scene).map(({ id }) => id);
  const asked = scene.path ? marked : marked.slice(0, 1);
  return { marked, pinned: [...explored.pinned, ...asked], openings: explored.openings };
}

export async function loadScene(
  question: Question,
  explored: Exploration,
  signal: AbortSignal,
): Promise<Scene> {
  if (question.kind === 'focus') {
    const reach = { depth: 32, limit: neighborsMax };
    const [above, below] = await Promise.all([
      neighborsOf(question.of, { ...reach, direction: 'in' }, signal),
      neighborsOf(question.of, { ...reach, direction: 'out' }, signal),
    ]);
    const pages = [above, below, ...(await surroundings(explored.pinned, signal))];
    return { question, ...joined(pages), isWhole: false, missing: above.missing };
  }
  const [start, path, impact] = await Promise.all([
    findNodes({ limit: wholeGraphMax }, signal),
    question.kind === 'path' ? eitherPath(question.of, question.to, signal) : undefined,
    question.kind === 'impact' ? blastRadiusOf(question.of, signal) : undefined,
  ]);
  const isWhole = start.next_cursor === null;
  const answers = [path, impact].filter((page) => page !== undefined);
  const pages = isWhole
    ? [...answers, start]
    : await outline(answers, interestIn({ path, impact }, explored), signal);
  return { question, ...joined(pages), isWhole, missing: start.missing, path, impact };
}

function joined(pages: GraphPage[]): Pick<Scene, 'graph' | 'crowded'> {
  // A page of neighbours begins with the node that was asked about.
  const centres = pages.flatMap(({ nodes: [first], next_cursor }) =>
    first && next_cursor !== null ? [first.id] : [],
  );
  const graph = new Subgraph(
    pages.flatMap(({ nodes }) => nodes),
    pages.flatMap(({ edges }) => edges),
  );
  return { graph, crowded: new Set(centres) };
}

/** Edges have a direction, but the order in which two nodes were picked should not matter. */
async function eitherPath(one: string, other: string, signal: AbortSignal) {
  const forward = await pathBetween(one, other, signal);
  return forward.nodes.length > 0 ? forward : pathBetween(other, one, signal);
}

/** The gateway's neighbours, what is in trouble, and two layers below the servers that are drawn. */
async function outline(answers: GraphPage[], interest: Interest, signal: AbortSignal) {
  const [gateways, troubles] = await Promise.all([
    findNodes({ type: 'gateway' }, signal),
    findNodes({ type: 'service,device', health: 'down,degraded', limit: troublesMax }, signal),
  ]);
  const firstPages = await Promise.all([
    around(
      gateways.nodes.map(({ id }) => id),
      { limit: serversMax },
      signal,
    ),
    around(
      troubles.nodes.map(({ id }) => id),
      waysIn,
      signal,
    ),
    surroundings(interest.pinned, signal),
  ]);
  const pages = [...answers, ...firstPages.flat()];
  for (const type of ['instance', 'service']) {
    const drawn = fold(joined(pages).graph, interest).nodes.filter((node) => node.type === type);
    const ids = drawn.slice(0, unaskedMax).map(({ id }) => id);
    pages.push(...(await around(ids, { direction: 'out', limit: neighborsMax }, signal)));
  }
  return pages;
}

/** Enough of what leads to a node to join it to a server. */
const waysIn = { direction: 'in', depth: 8, limit: 12 };

async function surroundings(ids: string[], signal: AbortSignal): Promise<GraphPage[]> {
  const reaches = [waysIn, { limit: neighborsMax }];
  return (await Promise.all(reaches.map((reach) => around(ids, reach, signal)))).flat();
}

/** A node may have gone since it was seen, which is no reason to show nothing. */
async function around(ids: string[], reach: Record<string, string | number>, signal: AbortSignal) {
  const pages = ids.map((id) =>
    neighborsOf(id, reach, signal).catch((error: unknown) => {
      if (error instanceof RequestError && error.failure.code === 'not-found') return [];
      throw error;
    }),
  );
  return (await Promise.all(pages)).flat();
}
