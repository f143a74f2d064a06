import { useState } from 'preact/hooks';
import { send } from '../../api/client';
import { useAction } from '../../hooks/action';
import { useRole } from '../../shell/me';
import { Dialog } from '../../ui/Dialog';
import { linesOf } from '../../ui/format';
import { Checkbox, Form, Switch, TextField, useFields } from '../../ui/forms';
import { FailureNote } from '../../ui/states';

const kinds = ['Remote', 'Local'] as const;

/** Reads lines such as `NAME=value`. The error names no line, as it may hold a secret. */
function pairsIn(text: string, separator: string): Record<string, string> {
  const pairs = linesOf(text).map((line, index) => {
    const at = line.indexOf(separator);
    if (at < 1) throw new Error(`Line ${index + 1} needs a name, "${separator}" and a value.`);
    return [line.slice(0, at).trim(), line.slice(at + 1).trim()] as const;
  });
  return Object.fromEntries(pairs);
}

export function AddDialog({ onClose }: { onClose: () => void }) {
  const isAdmin = useRole('admin');
  const [kind, setKind] = useState<(typeof kinds)[number]>('Remote');
  const [isPinned, setIsPinned] = useState(false);
  const [values, field] = useFields({
    name: '',
    url: '',
    headers: '',
    command: '',
    args: '',
    env: '',
  });
  const adding = useAction(async () => {
    const launch =
      kind === 'Remote'
        ? { url: values.url.trim(), headers: pairsIn(values.headers, ':') }
        : {
            command: values.command.trim(),
            args: linesOf(values.args),
            env: pairsIn(values.env, '='),
          };
    const entry = { ...launch, ...(isPinned && { pin: true }) };
    await send('POST', '/api/servers', { body: { name: values.name.trim(), entry } });
    onClose();
  });
  return (
    <Dialog title="Add a server" onClose={onClose}>
      <Form onSubmit={adding.run}>
        {isAdmin && (
          <Switch label="Kind of server" choices={kinds} value={kind} onChange={setKind} />
        )}
        <TextField
          label="Name"
          required
          hint="Its tools are served as NAME__tool."
          {...field('name')}
        />
        {kind === 'Remote' ? (
          <>
            <TextField
              label="URL"
              required
              placeholder="https://mcp.example.org/mcp"
              {...field('url')}
            />
            <TextField
              label="Headers"
              rows={2}
              placeholder="Name: value"
              hint="One a line. A server with OAuth needs none."
              {...field('headers')}
            />
          </>
        ) : (
          <>
            <TextField label="Command" required placeholder="npx" {...field('command')} />
            <TextField label="Arguments" rows={3} hint="One a line." {...field('args')} />
            <TextField
              label="Variables"
              rows={2}
              placeholder="NAME=value"
              hint="One a line. The value ${user:NAME} asks each user for their own."
              {...field('env')}
            />
          </>
        )}
        <Checkbox
          label="Hold new and changed tools until they are approved"
          value={isPinned}
          onChange={setIsPinned}
        />
        <FailureNote failure={adding.failure} />
        <div class="row end">
          <button class="primary" aria-busy={adding.isBusy}>
            Add
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
