import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Stats, Step } from '../../api/types';
import { counted, formatCount, formatDuration, formatTime } from '../../ui/format';
import { Switch } from '../../ui/forms';
import { Card } from '../../ui/layout';
import { binned, stepsOf, sumOf } from './stats';

const binCount = 60;
const binSeconds = { '10 min': 10, '1 hour': 60 };
const spans = ['10 min', '1 hour'] as const;

/** The next of 2, 4, 10, 20, 40 and so on, whose half is a round number too. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return power * ([2, 4].find((factor) => power * factor >= value) ?? 10);
}

/** Its children draw in bins from left to right, and from 0 at the bottom to `top`. */
function Area(props: { bins: Step[]; top: number; label: string; children: ComponentChildren }) {
  return (
    <svg
      viewBox={`0 0 ${props.bins.length} 100`}
      preserveAspectRatio="none"
      role="img"
      aria-label={props.label}
    >
      <g transform={`matrix(1 0 0 ${-100 / props.top} 0 100)`}>{props.children}</g>
    </svg>
  );
}

function Bars({ bins }: { bins: Step[] }) {
  const bars = (heightOf: (bin: Step) => number) =>
    bins.map((bin, index) => `M${index + 0.12} 0h.76v${heightOf(bin)}h-.76z`).join('');
  return (
    <>
      <path class="bars" d={bars((bin) => bin.calls)} />
      <path class="bars errors" d={bars((bin) => bin.errors)} />
    </>
  );
}

/** It breaks where there were no calls, so each bin is also a dot, lest a lone one go unseen. */
function Line({ bins, of }: { bins: Step[]; of: 'p50_ms' | 'p95_ms' }) {
  const trace = (isJoined: (index: number) => boolean) =>
    bins
      .map((bin, index) =>
        bin.calls > 0 ? `${isJoined(index) ? 'L' : 'M'}${index + 0.5} ${bin[of]}h.001` : '',
      )
      .join('');
  return (
    <>
      <path class={`line ${of}`} d={trace((index) => Boolean(bins[index - 1]?.calls))} />
      <path class={`line dots ${of}`} d={trace(() => false)} />
    </>
  );
}

function describe({ calls, errors, p50_ms, p95_ms }: Step): string {
  const counts = `${counted(calls, 'call')}, ${counted(errors, 'error')}`;
  return calls
    ? `${counts}, median ${formatDuration(p50_ms)}, p95 up to ${formatDuration(p95_ms)}`
    : counts;
}

interface PlotProps {
  title: string;
  /** Each series' name, by its class. */
  series: Record<string, string>;
  bins: Step[];
  peak: number;
  format: (value: number) => string;
  children: ComponentChildren;
}

function Plot({ title, series, bins, peak, format, children }: PlotProps) {
  const top = roundUp(peak);
  return (
    <figure class="plot">
      <figcaption class="row">
        <h3>{title}</h3>
        {Object.entries(series).map(([name, label]) => (
          <small key={name} class={`series ${name}`}>
            {label}
          </small>
        ))}
      </figcaption>
      <div class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((value) => (
          <small key={value}>{format(value)}</small>
        ))}
      </div>
      <Area bins={bins} top={top} label={`${title}: ${describe(sumOf(bins))}`}>
        {children}
        {bins.map((bin, index) => (
          <rect key={bin.time} x={index} width={1} height={top}>
            <title>{`${formatTime(bin.time * 1000)}: ${describe(bin)}`}</title>
          </rect>
        ))}
      </Area>
      <div class="row spread times" aria-hidden="true">
        <small>{formatTime((bins[0]?.time ?? 0) * 1000)}</small>
        <small>now</small>
      </div>
    </figure>
  );
}

export function Traffic({ stats, server }: { stats: Stats; server: string }) {
  const [span, setSpan] = useState<(typeof spans)[number]>('10 min');
  const bins = binned(stepsOf(stats, server), stats.now, binSeconds[span], binCount);
  const total = sumOf(bins);
  return (
    <Card
      title="Traffic"
      actions={<Switch label="Time shown" choices={spans} value={span} onChange={setSpan} />}
    >
      <p class="muted">{total.calls > 0 ? describe(total) : 'No calls in this time.'}</p>
      {total.calls > 0 && (
        <div class="columns plots">
          <Plot
            title="Calls"
            series={{ calls: 'all', errors: 'errors' }}
            bins={bins}
            peak={Math.max(...bins.map(({ calls }) => calls))}
            format={formatCount}
          >
            <Bars bins={bins} />
          </Plot>
          <Plot
            title="Latency"
            series={{ p50_ms: 'median', p95_ms: 'p95' }}
            bins={bins}
            peak={total.p95_ms}
            format={formatDuration}
          >
            <Line bins={bins} of="p95_ms" />
            <Line bins={bins} of="p50_ms" />
          </Plot>
        </div>
      )}
    </Card>
  );
}

/** An hour of calls, small enough for a table's cell. */
export function Sparkline({ steps, now }: { steps: Step[]; now: number }) {
  const bins = binned(steps, now, 120, 30);
  return (
    <span class="sparkline">
      <Area
        bins={bins}
        top={Math.max(1, ...bins.map(({ calls }) => calls))}
        label={describe(sumOf(bins))}
      >
        <Bars bins={bins} />
      </Area>
    </span>
  );
}
