import { get } from '../../api/client';
import { indented, parseObject } from '../../api/json';
import type { Fleet } from '../../api/types';
import { saveWidget, type Widget } from '../../api/widgets';
import { useAction } from '../../hooks/action';
import { useQuery } from '../../hooks/query';
import { Dialog } from '../../ui/Dialog';
import { linesOf } from '../../ui/format';
import { choicesOf, Form, SelectField, TextField, useFields } from '../../ui/forms';
import { FailureNote } from '../../ui/states';

interface Props {
  /** The one to edit. Without it, the dialog adds one. */
  widget?: Widget;
  takenNames?: string[];
  onClose: () => void;
}

/** Saving under a name replaces the widget that has it, so a new one needs a name that is free. */
function freeName(title: string, taken: string[]): string {
  const stem =
    title
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-')
      .slice(0, 40) ?? 'widget';
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem}-${number}`;
  return name;
}

export function WidgetDialog({ widget, takenNames = [], onClose }: Props) {
  const [values, field] = useFields({
    title: widget?.title ?? '',
    server: widget?.server ?? '',
    tool: widget?.tool ?? '',
    arguments: widget?.arguments ? indented(widget.arguments) : '',
    fields: widget?.fields?.join('\n') ?? '',
    interval: String(widget?.interval_s ?? 60),
  });
  const fleet = useQuery('fleet', (signal) => get<Fleet>('/api/servers', { tools: true }, signal));
  const servers = fleet.data?.servers.filter(({ workspace }) => !workspace) ?? [];
  const tools = servers
    .filter(({ name }) => !values.server || name === values.server)
    .flatMap(({ tool_names = [] }) =>
      tool_names.map(({ name, tool }) => (values.server ? tool : name)),
    );

  const saving = useAction(async () => {
    const call = {
      server: values.server || undefined,
      tool: values.tool,
      arguments: parseObject(values.arguments, 'The arguments'),
    };
    await saveWidget(widget?.name ?? freeName(values.title, takenNames), {
      ...call,
      title: values.title.trim(),
      fields: linesOf(values.fields),
      interval_s: Number(values.interval),
      allow: widget?.allow && isSameCall(widget, call),
    });
    onClose();
  });

  return (
    <Dialog title={widget ? 'Edit the widget' : 'Add a widget'} onClose={onClose}>
      <Form onSubmit={saving.run}>
        <TextField label="Title" required {...field('title')} />
        <div class="columns">
          <SelectField
            label="Server"
            blank="Any"
            choices={choicesOf(servers.map(({ name }) => name))}
            {...field('server')}
          />
          <SelectField
            label="Tool"
            required
            blank="Choose one"
            choices={choicesOf([...new Set([...tools, widget?.tool ?? ''])].filter(Boolean))}
            {...field('tool')}
          />
        </div>
        <TextField
          label="Arguments"
          rows={3}
          placeholder="{}"
          hint="As JSON. Viewers can read them, so put no secret here."
          {...field('arguments')}
        />
        <TextField
          label="Fields"
          rows={2}
          placeholder="issues.0.title"
          hint="Paths into the result, one a line. With none, the card shows all."
          {...field('fields')}
        />
        <TextField
          label="Seconds between calls"
          required
          hint="At least 5."
          {...field('interval')}
        />
        <FailureNote failure={saving.failure ?? fleet.failure} />
        <div class="row end">
          <button class="primary" aria-busy={saving.isBusy}>
            Save
          </button>
        </div>
      </Form>
    </Dialog>
  );
}

type Call = Pick<Widget, 'server' | 'tool' | 'arguments'>;

/** An admin allows one exact call, so an edit that changes the call takes that back. */
function isSameCall(one: Call, other: Call): boolean {
  const spell = (call: Call) =>
    JSON.stringify([call.server ?? '', call.tool, call.arguments ?? {}]);
  return spell(one) === spell(other);
}
