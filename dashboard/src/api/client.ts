import { Store } from '../hooks/store';
import { isObject, parseExactly, tryParse } from './json';
import { keepKey, signInKey } from './key';
import type { Failure } from './types';

export type Parameters = Record<string, string | number | boolean | null | undefined>;
type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';

interface Options {
  /** Text goes as it is, and anything else as JSON. */
  body?: string | object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** False from a request that got no answer, until the shell finds the node again. */
export const isReachable = new Store(true);

const unreachable: Failure = { code: 'unreachable', message: 'The node does not answer.' };

export class RequestError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export function asFailure(error: unknown): Failure {
  if (error instanceof RequestError) return error.failure;
  return { code: '', message: error instanceof Error ? error.message : String(error) };
}

/** A tag for paths, which encodes each value as one segment. */
export function path(parts: TemplateStringsArray, ...names: string[]): string {
  return String.raw(parts, ...names.map(encodeURIComponent));
}

/** Leaves out the parameters that are absent or empty. */
export function withQuery(base: string, parameters: Parameters): string {
  const query = Object.entries(parameters)
    .filter(([, value]) => (value ?? '') !== '')
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`)
    .join('&');
  return query ? `${base}?${query}` : base;
}

/** Gives a successful response, and throws any other as a `RequestError`. */
export async function send(method: Method, address: string, options: Options = {}) {
  const { body, signal } = options;
  const key = signInKey.value;
  const headers = new Headers(options.headers);
  if (key !== null && address !== '/sign-in') headers.set('Authorization', `Browser ${key}`);
  if (body !== undefined) headers.set('Content-Type', 'application/json');
  const text = typeof body === 'object' ? JSON.stringify(body) : body;
  const response = await fetch(address, { method, headers, body: text, signal }).catch(() => {
    signal?.throwIfAborted();
    isReachable.set(false);
    throw new RequestError(unreachable);
  });
  if (response.ok) return response;
  // A late refusal of an earlier key must not end the sign-in that has replaced it.
  if (response.status === 401 && headers.has('Authorization') && key === signInKey.value)
    keepKey(null);
  throw new RequestError(await failureIn(response));
}

async function failureIn(response: Response): Promise<Failure> {
  const problem = tryParse(await response.text());
  if (isObject(problem) && typeof problem.message === 'string')
    return problem as unknown as Failure;
  // The node explains each of its own failures, so this one is from a proxy that has lost it.
  if (response.status >= 502) isReachable.set(false);
  return { code: '', message: `The request failed with status ${response.status}.` };
}

/** An answer in the node's own words. */
export async function request<T>(method: Method, address: string, options?: Options): Promise<T> {
  return (await (await send(method, address, options)).json()) as T;
}

/** An answer that holds what a server or a user wrote, with its numbers intact. */
export async function requestPayload<T>(method: Method, address: string, options?: Options) {
  return parseExactly(await (await send(method, address, options)).text()) as T;
}

export function get<T>(base: string, parameters: Parameters, signal: AbortSignal): Promise<T> {
  return request<T>('GET', withQuery(base, parameters), { signal });
}
