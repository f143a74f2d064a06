import { path, requestPayload, send, withQuery } from './client';
import type { Json, JsonObject } from './json';
import type { Failure } from './types';

export interface WidgetKeys {
  title?: string;
  server?: string;
  tool: string;
  arguments?: JsonObject;
  fields?: string[];
  interval_s: number;
  allow?: boolean;
}

export interface Widget extends WidgetKeys {
  name: string;
  /** The file that declares it, if any. Only admins are told. */
  source: string;
  /** It comes with the program, and is not stored. */
  shipped: boolean;
  /** Why its call would be refused. */
  error: Failure | null;
}

export async function listWidgets(signal: AbortSignal): Promise<Widget[]> {
  return (await requestPayload<{ widgets: Widget[] }>('GET', '/api/widgets', { signal })).widgets;
}

export async function saveWidget(name: string, keys: WidgetKeys): Promise<void> {
  await send('PUT', path`/api/widgets/${name}`, { body: keys });
}

export async function removeWidget(name: string): Promise<void> {
  await send('DELETE', path`/api/widgets/${name}`);
}

/** Without what the node adds in its answers, which it would refuse in a request. */
export function keysOf(widget: Widget): WidgetKeys {
  const { title, server, tool, fields, interval_s, allow } = widget;
  return { title, server, tool, arguments: widget.arguments, fields, interval_s, allow };
}

/** Slow tools must not take all six of the browser's connections, so calls queue for three. */
let freeConnections = 3;
const waiting: (() => void)[] = [];

export async function runWidget(name: string, signal: AbortSignal): Promise<Json> {
  if (freeConnections > 0) freeConnections -= 1;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    const address = withQuery(path`/api/widgets/${name}`, { agent: false });
    return await requestPayload<Json>('POST', address, { signal });
  } finally {
    const next = waiting.shift();
    if (next) next();
    else freeConnections += 1;
  }
}
