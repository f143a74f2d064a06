export const formatCount = (count: number) => count.toLocaleString('en');

export const counted = (count: number, noun: string) =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export function formatDuration(ms: number): string {
  const rounded = (value: number) => String(Number(value.toFixed(value < 10 ? 1 : 0)));
  if (ms < 1000) return `${rounded(ms)} ms`;
  if (ms < 120_000) return `${rounded(ms / 1000)} s`;
  return `${rounded(ms / 60_000)} min`;
}

/** The local time, with its date unless that is today. */
export function formatTime(time: string | number): string {
  const date = new Date(time);
  const clock = date.toLocaleTimeString(undefined, { hourCycle: 'h23' });
  if (date.toDateString() === new Date().toDateString()) return clock;
  return `${date.toLocaleDateString(undefined, { month: 'short', day: 'numeric' })}, ${clock}`;
}

/** Orders names as people do, with `a2` before `a10`. */
export const compareNames = new Intl.Collator('en', { numeric: true }).compare;

/** Whether each word of a filter occurs in one of the texts. */
export function matches(filter: string, ...texts: (string | undefined)[]): boolean {
  const all = texts.join(' ').toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}

/** The lines that a user has typed, without blank ones and outer spaces. */
export const linesOf = (text: string) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
