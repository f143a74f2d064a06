import { useState } from 'preact/hooks';
import { listTools, searchTools } from '../../api/mcp';
import { useQuery } from '../../hooks/query';
import { useDebounced } from '../../hooks/timing';
import { matches } from '../../ui/format';
import { Empty, Loaded } from '../../ui/states';
import { Catalog, useChosenId } from './Catalog';
import { ToolPanel } from './ToolPanel';

export function Tools() {
  const chosen = useChosenId();
  const [filter, setFilter] = useState('');
  const words = useDebounced(filter.trim());
  const all = useQuery('tools', listTools);
  const found = useQuery(words, async (signal) => (words ? searchTools(words, signal) : []), {
    keepsPrevious: true,
  });

  // The node's search ranks whole words. Names that hold a half-typed one follow its matches.
  const ranked = (words && found.data) || [];
  const named = all.data?.filter(
    ({ name }) => matches(words, name) && !ranked.some((tool) => tool.name === name),
  );
  const entries = named && [...ranked, ...named].map((tool) => ({ ...tool, id: tool.name }));
  const listed = all.data?.find(({ name }) => name === chosen);
  return (
    <Catalog
      noun="tool"
      entries={{ ...all, data: entries, failure: all.failure ?? found.failure }}
      filter={filter}
      onFilter={setFilter}
    >
      {listed ? (
        <ToolPanel key={chosen} tool={listed} />
      ) : (
        chosen && all.data && <Unlisted name={chosen} />
      )}
    </Catalog>
  );
}

/** A tool beyond the end of a very long list, or one that has come since the list was read. */
function Unlisted({ name }: { name: string }) {
  const found = useQuery(name, (signal) => searchTools(name, signal));
  return (
    <Loaded query={found}>
      {(tools) => {
        const tool = tools.find((one) => one.name === name);
        return tool ? (
          <ToolPanel tool={tool} />
        ) : (
          <Empty icon="search" title="There is no such tool">
            It may have been removed, or your profile may not allow it.
          </Empty>
        );
      }}
    </Loaded>
  );
}
