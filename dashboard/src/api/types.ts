// The node's answers, as docs/rest.md and the pages that it links to describe them.

export interface Failure {
  code: string;
  message: string;
  /** The server may have seen the request. */
  delivered?: boolean;
  login_url?: string;
}

export type Role = 'none' | 'viewer' | 'operator' | 'admin';

export interface Me {
  principal: string;
  role: Role;
  version: string;
}

export type ServerState = 'starting' | 'ready' | 'running' | 'login' | 'failed';

export interface ToolName {
  /** Its public name. */
  name: string;
  /** Its name at its server. */
  tool: string;
}

export interface HeldTool extends ToolName {
  definition: string;
}

export interface Server {
  id: string;
  name: string;
  workspace: string;
  prefix: string;
  description: string;
  isolation: string;
  sources?: string[];
  transport: 'stdio' | 'http';
  target: string;
  state: ServerState;
  error: Failure | null;
  children: number;
  restarts: number;
  open_breakers: number;
  protocol_version: string | null;
  tools: number;
  resources: number;
  templates: number;
  prompts: number;
  left_out: { kind: string; name: string; reason: string }[];
  tool_names?: ToolName[];
  held?: HeldTool[];
}

export interface Fleet {
  catalog_generation: number;
  snapshot_digest: string;
  error: Failure | null;
  notice?: string;
  servers: Server[];
}

export interface Step {
  time: number;
  calls: number;
  errors: number;
  p50_ms: number;
  p95_ms: number;
}

export interface Stats {
  step_s: number;
  now: number;
  servers: Record<string, Step[] | undefined>;
}

export interface Login {
  server: string;
  principal: string;
  issuer: string;
  scopes: string[];
  secrets: string[];
}

export interface Imported {
  id: string;
  action: string;
  error: Failure | null;
}

export interface ImportReport {
  servers: Imported[];
  profiles: Imported[];
  declared: Imported[];
  notices?: string[];
  skipped?: { name: string; cause: string }[];
}

export interface Actor {
  id: string;
  kind: string;
  parent: string | null;
  label: string;
  state: string;
  mailbox: number;
  messages: number;
  open_calls: number;
  restarts: number;
  last_error: Failure | null;
  pid: number | null;
  events: { age_ms: number; event: string }[];
}

export interface AuditRecord {
  id: number;
  time: string;
  kind: string;
  principal: string;
  action: string;
  target: string;
  server: string;
  outcome: string;
  duration_us?: number;
  detail?: string;
}

export interface AuditPage {
  records: AuditRecord[];
  lost: number;
}
