import { linkTo } from '../../shell/route';

/** What the user has asked of the graph. It lives in the address, so an answer can be shared. */
export type Question =
  | { kind: 'overview' }
  | { kind: 'focus'; of: string }
  | { kind: 'impact'; of: string }
  | { kind: 'path'; of: string; to: string };

export const overview: Question = { kind: 'overview' };

export function questionIn(parameters: URLSearchParams): Question {
  const [kind, of, to] = ['kind', 'of', 'to'].map((name) => parameters.get(name));
  if (of && (kind === 'focus' || kind === 'impact')) return { kind, of };
  if (of && to && kind === 'path') return { kind, of, to };
  return overview;
}

export function graphLink(question: Question, selected?: string): string {
  return linkTo('graph', '', { ...(question.kind !== 'overview' && question), node: selected });
}
