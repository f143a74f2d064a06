import { useState } from 'preact/hooks';
import { asFailure } from '../../api/client';
import { indented, parseObject } from '../../api/json';
import { callTool, type Tool } from '../../api/mcp';
import type { Failure } from '../../api/types';
import { useAction } from '../../hooks/action';
import { JsonBlock } from '../../ui/code';
import { Form, Switch, TextField } from '../../ui/forms';
import { Card } from '../../ui/layout';
import { FailureNote } from '../../ui/states';
import { ParameterFields } from './ParameterFields';
import { Result } from './Result';
import { argumentsOf, parametersOf, textsOf, type Texts } from './schema';

const editors = ['Form', 'JSON'] as const;
type Editor = (typeof editors)[number];

export function ToolPanel({ tool }: { tool: Tool }) {
  const parameters = parametersOf(tool.inputSchema);
  const [editor, setEditor] = useState<Editor>('Form');
  const [texts, setTexts] = useState<Texts>(new Map());
  const [json, setJson] = useState('');
  const [mistake, setMistake] = useState<Failure>();
  const typed = () =>
    editor === 'Form' ? argumentsOf(parameters, texts) : parseObject(json, 'The arguments');
  const call = useAction(() => {
    setMistake(undefined);
    return callTool(tool.name, typed());
  });

  /** What was typed comes along, so it has to be readable first. */
  function changeEditor(next: Editor) {
    try {
      const given = typed();
      setTexts(textsOf(parameters, given));
      setJson(indented(given));
      setMistake(undefined);
      setEditor(next);
    } catch (error) {
      setMistake(asFailure(error));
    }
  }

  return (
    <>
      <Card title={tool.name} actions={<Effect tool={tool} />}>
        {tool.description && <p class="description">{tool.description}</p>}
        <Form onSubmit={call.run}>
          {editor === 'Form' ? (
            <ParameterFields parameters={parameters} texts={texts} onChange={setTexts} />
          ) : (
            <TextField label="Arguments" rows={8} value={json} onChange={setJson} />
          )}
          <FailureNote failure={mistake} />
          <div class="row spread">
            <button class="primary" aria-busy={call.isBusy}>
              Call
            </button>
            <Switch label="Editor" choices={editors} value={editor} onChange={changeEditor} />
          </div>
        </Form>
        <details>
          <summary>Schema</summary>
          <JsonBlock value={{ inputSchema: tool.inputSchema, outputSchema: tool.outputSchema }} />
        </details>
      </Card>
      <Result outcome={call} />
    </>
  );
}

function Effect({ tool: { annotations } }: { tool: Tool }) {
  if (annotations?.readOnlyHint === true) return <span class="badge good">read-only</span>;
  return (
    <span class="badge warning">
      {annotations?.destructiveHint === true ? 'destructive' : 'may change things'}
    </span>
  );
}
