import { useRef } from 'preact/hooks';
import { get } from '../../api/client';
import type { Stats, Step } from '../../api/types';
import { useQuery } from '../../hooks/query';

const hourS = 3600;

/** The last hour of calls, for one server or all. After the first answer it asks only for news. */
export function useStats(server?: string): Stats | undefined {
  const known = useRef<Stats>(null);
  async function load(signal: AbortSignal) {
    const old = known.current;
    // The newest step was still filling, so it is asked for again.
    const since = old && old.now - 2 * old.step_s;
    const news = await get<Stats>('/api/stats', { server, since }, signal);
    known.current = old ? merged(old, news) : news;
    return known.current;
  }
  return useQuery('stats', load, { everyMs: 5000 }).data;
}

function merged(old: Stats, news: Stats): Stats {
  const servers = Object.keys({ ...old.servers, ...news.servers }).map((id): [string, Step[]] => {
    const recent = stepsOf(news, id);
    // A step's time comes from two clocks, and so may differ by a second between answers.
    const end = (recent[0]?.time ?? Infinity) - news.step_s / 2;
    const earlier = stepsOf(old, id).filter(({ time }) => time > news.now - hourS && time < end);
    return [id, [...earlier, ...recent]];
  });
  return { ...news, servers: Object.fromEntries(servers) };
}

export function stepsOf(stats: Stats | undefined, id: string): Step[] {
  return (stats && Object.hasOwn(stats.servers, id) && stats.servers[id]) || [];
}

/** Percentiles cannot be added, so this has the mean of the medians and the worst p95. */
export function sumOf(steps: Step[], time = 0): Step {
  const total = (of: (step: Step) => number) => steps.reduce((sum, step) => sum + of(step), 0);
  const calls = total((step) => step.calls);
  return {
    time,
    calls,
    errors: total((step) => step.errors),
    p50_ms: calls && total((step) => step.p50_ms * step.calls) / calls,
    p95_ms: Math.max(0, ...steps.map((step) => step.p95_ms)),
  };
}

/** The time up to `now` in equal bins, with those that had no calls. */
export function binned(steps: Step[], now: number, binS: number, count: number): Step[] {
  const first = Math.floor(now / binS) - count + 1;
  const bins = Map.groupBy(steps, ({ time }) => Math.floor(time / binS) - first);
  return Array.from({ length: count }, (_, index) =>
    sumOf(bins.get(index) ?? [], (first + index) * binS),
  );
}
