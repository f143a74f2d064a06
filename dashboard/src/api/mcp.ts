import { path, requestPayload, withQuery, type Parameters } from './client';
import type { Json, JsonObject } from './json';

export interface Tool {
  name: string;
  title?: string;
  description?: string;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  annotations?: { readOnlyHint?: boolean; destructiveHint?: boolean };
}

/** A resource has a `uri`, and a template a `uriTemplate`. */
export interface Resource {
  name: string;
  description?: string;
  uri?: string;
  uriTemplate?: string;
}

export interface Prompt {
  name: string;
  description?: string;
  arguments?: { name: string; description?: string; required?: boolean }[];
}

/** Looking at the dashboard does not make its user an agent in the graph. */
const asPerson = (base: string, parameters: Parameters = {}) =>
  withQuery(base, { ...parameters, agent: false });

/** Each list is read up to this many definitions. A search finds the tools beyond them. */
const listedMax = 5000;

async function list<T>(base: string, member: string, signal: AbortSignal): Promise<T[]> {
  type Page = Record<string, T[] | undefined> & { nextCursor?: string };
  let items: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await requestPayload<Page>('GET', asPerson(base, { cursor }), { signal });
    items = items.concat(page[member] ?? []);
    cursor = page.nextCursor;
  } while (cursor !== undefined && items.length < listedMax);
  return items;
}

export const listTools = (signal: AbortSignal) => list<Tool>('/api/tools', 'tools', signal);

export const listPrompts = (signal: AbortSignal) => list<Prompt>('/api/prompts', 'prompts', signal);

export async function listResources(signal: AbortSignal): Promise<Resource[]> {
  const lists = await Promise.all([
    list<Resource>('/api/resources', 'resources', signal),
    list<Resource>('/api/templates', 'resourceTemplates', signal),
  ]);
  return lists.flat();
}

export async function searchTools(query: string, signal: AbortSignal): Promise<Tool[]> {
  const address = asPerson('/api/tools', { query, limit: 30 });
  return (await requestPayload<{ tools: Tool[] }>('GET', address, { signal })).tools;
}

// The node passes a result on as its server wrote it, so nothing about its shape is certain.

export const callTool = (name: string, body: JsonObject) =>
  requestPayload<Json>('POST', asPerson(path`/api/tools/${name}`), { body });

export const readResource = (uri: string) =>
  requestPayload<Json>('GET', asPerson('/api/resources', { uri }));

export const renderPrompt = (name: string, body: JsonObject) =>
  requestPayload<Json>('POST', asPerson(path`/api/prompts/${name}`), { body });
