import { useState } from 'preact/hooks';
import { listResources, readResource, type Resource } from '../../api/mcp';
import { useAction } from '../../hooks/action';
import { useQuery } from '../../hooks/query';
import { matches } from '../../ui/format';
import { Form, TextField } from '../../ui/forms';
import { Card } from '../../ui/layout';
import { Catalog, useChosenId } from './Catalog';
import { Result } from './Result';

const addressOf = ({ uri, uriTemplate }: Resource) => uri ?? uriTemplate ?? '';

export function Resources() {
  const chosen = useChosenId();
  const [filter, setFilter] = useState('');
  const all = useQuery('resources', listResources);
  const entries = all.data
    ?.filter((one) => matches(filter, one.name, addressOf(one), one.description))
    .map((one) => ({ id: addressOf(one), name: one.name, description: addressOf(one) }));
  const resource = all.data?.find((one) => addressOf(one) === chosen);
  return (
    <Catalog
      noun="resource"
      entries={{ ...all, data: entries }}
      filter={filter}
      onFilter={setFilter}
    >
      {resource && <ResourcePanel key={chosen} resource={resource} />}
    </Catalog>
  );
}

function ResourcePanel({ resource }: { resource: Resource }) {
  const [uri, setUri] = useState(addressOf(resource));
  const reading = useAction(() => readResource(uri));
  const hint = resource.uriTemplate && 'This is a template. Replace each part in braces.';
  return (
    <>
      <Card title={resource.name}>
        {resource.description && <p class="description">{resource.description}</p>}
        <Form onSubmit={reading.run}>
          <TextField label="URI" required hint={hint} value={uri} onChange={setUri} />
          <div class="row">
            <button class="primary" aria-busy={reading.isBusy}>
              Read
            </button>
          </div>
        </Form>
      </Card>
      <Result outcome={reading} />
    </>
  );
}
