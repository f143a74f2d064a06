import { withQuery, type Parameters } from '../api/client';
import { Store, useStore } from '../hooks/store';

/** `#/servers/github?x=1` has the page `servers` and the part `github`. */
export interface Route {
  page: string;
  part: string;
  parameters: URLSearchParams;
}

const hash = new Store(location.hash);
addEventListener('hashchange', () => hash.set(location.hash));

export function useRoute(): Route {
  const [, page = '', part = '', query] = /^#\/([^/?]*)\/?([^?]*)(.*)/.exec(useStore(hash)) ?? [];
  return { page: page || 'graph', part: decoded(part), parameters: new URLSearchParams(query) };
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function linkTo(page: string, part = '', parameters: Parameters = {}): string {
  return withQuery(part ? `#/${page}/${encodeURIComponent(part)}` : `#/${page}`, parameters);
}

export function goTo(link: string): void {
  location.hash = link;
}

/** Leaves no trace of the present address in the history. */
export function replaceWith(link: string): void {
  history.replaceState(null, '', link);
  hash.set(location.hash);
}
