import type { Delta, Ends, GraphEdge, GraphNode, NodeType } from '../../api/graph';

export const typeNames: Record<NodeType, string> = {
  agent: 'agent',
  gateway: 'gateway',
  instance: 'server',
  service: 'service',
  device: 'device',
};

export const edgeId = ({ from, to }: Ends) => JSON.stringify([from, to]);

export const isTroubled = ({ health }: GraphNode) => health === 'down' || health === 'degraded';

/** Takes in guesses (0.6) and young sightings, but not the host of a server's own URL (0.9). */
export const isWeak = ({ confidence }: GraphEdge) => confidence < 0.8;

/** The part of the graph that the page has loaded. Each of its edges has both its ends. */
export class Subgraph {
  readonly nodes: ReadonlyMap<string, GraphNode>;
  readonly edges: ReadonlyMap<string, GraphEdge>;
  readonly #into: Map<string, GraphEdge[]>;
  readonly #outOf: Map<string, GraphEdge[]>;

  /** Of two nodes or edges with one id, the later counts. */
  constructor(nodes: GraphNode[], edges: GraphEdge[]) {
    this.nodes = new Map(nodes.map((node) => [node.id, node]));
    const whole = edges.filter(({ from, to }) => this.nodes.has(from) && this.nodes.has(to));
    this.edges = new Map(whole.map((edge) => [edgeId(edge), edge]));
    this.#into = Map.groupBy(this.edges.values(), ({ to }) => to);
    this.#outOf = Map.groupBy(this.edges.values(), ({ from }) => from);
  }

  /** Updates what is loaded. Whether a new node belongs here is for the next load to say. */
  patched(delta: Delta): Subgraph {
    const known = delta.nodes.filter(({ id }) => this.nodes.has(id));
    const removed = new Set([...delta.removed_nodes, ...delta.removed_edges.map(edgeId)]);
    return new Subgraph(
      [...this.nodes.values(), ...known].filter(({ id }) => !removed.has(id)),
      [...this.edges.values(), ...delta.edges].filter((edge) => !removed.has(edgeId(edge))),
    );
  }

  edgesInto(id: string): GraphEdge[] {
    return this.#into.get(id) ?? [];
  }

  edgesOutOf(id: string): GraphEdge[] {
    return this.#outOf.get(id) ?? [];
  }

  /** These nodes, and all that lead to one of them. */
  above(ids: Iterable<string>): Set<string> {
    return closure(ids, (id) => this.edgesInto(id).map(({ from }) => from));
  }

  /** These nodes, and all that one of them leads to. */
  below(ids: Iterable<string>): Set<string> {
    return closure(ids, (id) => this.edgesOutOf(id).map(({ to }) => to));
  }
}

/** These ids, and all that `next` leads to from them. */
export function closure(start: Iterable<string>, next: (id: string) => string[]): Set<string> {
  const found = new Set(start);
  // A set's iterator also visits what is added on the way.
  for (const id of found) for (const neighbor of next(id)) found.add(neighbor);
  return found;
}
