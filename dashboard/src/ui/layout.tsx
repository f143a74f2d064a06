import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { linkTo } from '../shell/route';
import { formatCount } from './format';

export function PageHeader(props: {
  title: string;
  summary?: ComponentChildren;
  children?: ComponentChildren;
}) {
  return (
    <header class="row spread wrap">
      <div>
        <h1>{props.title}</h1>
        {props.summary && <p class="muted">{props.summary}</p>}
      </div>
      <div class="row wrap">{props.children}</div>
    </header>
  );
}

export function Card(props: {
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="card stack" aria-label={props.title}>
      <header class="row spread">
        <h2>{props.title}</h2>
        <div class="row">{props.actions}</div>
      </header>
      {props.children}
    </section>
  );
}

/** Links to the parts of a page, by part. The first has the empty name. */
export function Tabs(props: { page: string; current: string; titles: Record<string, string> }) {
  return (
    <nav class="switch" aria-label="Parts of this page">
      {Object.entries(props.titles).map(([part, title]) => (
        <a
          key={part}
          href={linkTo(props.page, part)}
          aria-current={part === props.current && 'page'}
        >
          {title}
        </a>
      ))}
    </nav>
  );
}

/** Names and values. A fact whose value is empty is left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  const known = Object.entries(facts).filter(([, value]) => (value ?? '') !== '');
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Those of `columns` that are also in `numeric` are aligned to the right. */
export function Table(props: {
  label: string;
  columns: string[];
  numeric?: string[];
  children: ComponentChildren;
}) {
  return (
    <div class="table">
      <table aria-label={props.label}>
        <thead>
          <tr>
            {props.columns.map((column) => (
              <th key={column} scope="col" class={props.numeric?.includes(column) ? 'number' : ''}>
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}

/** The start of a list that may be long, and a button for more of it if there is more. */
export function useFirst<T>(items: T[], step: number): [T[], ComponentChildren] {
  const [count, setCount] = useState(step);
  const more = items.length > count && (
    <button class="quiet more" onClick={() => setCount(count + 4 * step)}>
      Show more ({formatCount(items.length - count)} left)
    </button>
  );
  return [items.slice(0, count), more];
}
