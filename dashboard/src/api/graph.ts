import { get, path, type Parameters } from './client';

export const nodeTypes = ['agent', 'gateway', 'instance', 'service', 'device'] as const;
export type NodeType = (typeof nodeTypes)[number];
export type Health = 'healthy' | 'degraded' | 'down' | 'unknown';
export type Impact = 'broken' | 'degraded' | 'unreachable';

export interface GraphNode {
  id: string;
  type: NodeType;
  label: string;
  health: Health;
  confidence: number;
  ref: string;
  addresses: string[];
  evidence: string[];
  last_seen: string;
  impact?: Impact;
}

export interface Ends {
  from: string;
  to: string;
}

export interface GraphEdge extends Ends {
  health: Health;
  confidence: number;
  optional: boolean;
  evidence: string[];
}

export interface MissingSource {
  source: string;
  cause: string;
}

export interface GraphPage {
  nodes: GraphNode[];
  edges: GraphEdge[];
  missing: MissingSource[];
  next_cursor: string | null;
}

export interface BlastRadius extends GraphPage {
  tools: string[];
  degraded_tools: string[];
}

export interface Delta {
  type: 'delta';
  nodes: GraphNode[];
  edges: GraphEdge[];
  removed_nodes: string[];
  removed_edges: Ends[];
  missing: MissingSource[];
}

export type GraphEvent = Delta | { type: 'snapshot' | 'resync' };

export const findNodes = (filter: Parameters, signal: AbortSignal) =>
  get<GraphPage>('/graph', filter, signal);

export const neighborsOf = (id: string, reach: Parameters, signal: AbortSignal) =>
  get<GraphPage>(path`/graph/nodes/${id}/neighbors`, reach, signal);

export const blastRadiusOf = (id: string, signal: AbortSignal) =>
  get<BlastRadius>(path`/graph/nodes/${id}/blast-radius`, {}, signal);

export const pathBetween = (from: string, to: string, signal: AbortSignal) =>
  get<GraphPage>('/graph/path', { from, to }, signal);
