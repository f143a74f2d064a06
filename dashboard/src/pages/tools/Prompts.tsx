import { useState } from 'preact/hooks';
import { listPrompts, renderPrompt, type Prompt } from '../../api/mcp';
import { useAction } from '../../hooks/action';
import { useQuery } from '../../hooks/query';
import { matches } from '../../ui/format';
import { Form } from '../../ui/forms';
import { Card } from '../../ui/layout';
import { Catalog, useChosenId } from './Catalog';
import { ParameterFields } from './ParameterFields';
import { Result } from './Result';
import { argumentsOf, type Texts } from './schema';

export function Prompts() {
  const chosen = useChosenId();
  const [filter, setFilter] = useState('');
  const all = useQuery('prompts', listPrompts);
  const entries = all.data
    ?.filter(({ name, description }) => matches(filter, name, description))
    .map((one) => ({ ...one, id: one.name }));
  const prompt = all.data?.find(({ name }) => name === chosen);
  return (
    <Catalog noun="prompt" entries={{ ...all, data: entries }} filter={filter} onFilter={setFilter}>
      {prompt && <PromptPanel key={chosen} prompt={prompt} />}
    </Catalog>
  );
}

function PromptPanel({ prompt }: { prompt: Prompt }) {
  const parameters = (prompt.arguments ?? []).map(({ name, description, required }) => ({
    name,
    description,
    type: 'string',
    isRequired: required === true,
  }));
  const [texts, setTexts] = useState<Texts>(new Map());
  const rendering = useAction(() => renderPrompt(prompt.name, argumentsOf(parameters, texts)));
  return (
    <>
      <Card title={prompt.name}>
        {prompt.description && <p class="description">{prompt.description}</p>}
        <Form onSubmit={rendering.run}>
          <ParameterFields parameters={parameters} texts={texts} onChange={setTexts} />
          <div class="row">
            <button class="primary" aria-busy={rendering.isBusy}>
              Render
            </button>
          </div>
        </Form>
      </Card>
      <Result outcome={rendering} />
    </>
  );
}
