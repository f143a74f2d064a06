import type { ComponentChildren } from 'preact';
import type { Query } from '../../hooks/query';
import { linkTo, useRoute } from '../../shell/route';
import { SearchBox } from '../../ui/forms';
import { useFirst } from '../../ui/layout';
import { Empty, Loaded } from '../../ui/states';

export interface Entry {
  /** What the address calls it. */
  id: string;
  name: string;
  description?: string;
}

interface Props {
  noun: string;
  entries: Query<Entry[]>;
  filter: string;
  onFilter: (filter: string) => void;
  /** The chosen entry's panel, if there is one. */
  children: ComponentChildren;
}

export const useChosenId = () => useRoute().parameters.get('name') ?? '';

/** A list to search on the left, and the chosen entry on the right. */
export function Catalog({ noun, entries, filter, onFilter, children }: Props) {
  const chosen = useChosenId();
  if (!filter && !chosen && entries.data?.length === 0) {
    return (
      <Empty icon="tool" title={`No ${noun}s`}>
        None of <a href={linkTo('servers')}>your servers</a> offers any.
      </Empty>
    );
  }
  return (
    <div class="catalog">
      <div class="stack tight catalog-list">
        <SearchBox label={`Search ${noun}s`} value={filter} onChange={onFilter} />
        <Loaded query={entries}>{(all) => <Entries noun={noun} all={all} />}</Loaded>
      </div>
      <div class="stack">
        {children || (
          <Empty icon="tool" title={`Choose a ${noun}`}>
            You can try it here, with the same rights as your clients have.
          </Empty>
        )}
      </div>
    </div>
  );
}

function Entries({ noun, all }: { noun: string; all: Entry[] }) {
  const { part } = useRoute();
  const chosen = useChosenId();
  const [shown, more] = useFirst(all, 60);
  if (all.length === 0) return <p class="muted">No {noun} fits this search.</p>;
  return (
    <nav class="entries" aria-label={`List of ${noun}s`}>
      {shown.map(({ id, name, description }) => (
        <a key={id} href={linkTo('tools', part, { name: id })} aria-current={id === chosen}>
          <code class="clipped">{name}</code>
          <small class="muted clipped">{description}</small>
        </a>
      ))}
      {more}
    </nav>
  );
}
