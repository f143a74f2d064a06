import type { ComponentChildren } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { useKey } from '../hooks/key';
import { Icon } from './Icon';

export function Form({
  onSubmit,
  children,
}: {
  onSubmit: () => void;
  children: ComponentChildren;
}) {
  function submit(event: Event) {
    event.preventDefault();
    onSubmit();
  }
  return (
    <form class="stack" onSubmit={submit}>
      {children}
    </form>
  );
}

interface FieldProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  hint?: string;
  /** A word beside the label, such as a type. */
  aside?: string;
  required?: boolean;
}

function Labelled(props: FieldProps & { id: string; children: ComponentChildren }) {
  return (
    <div class="field">
      <div>
        <label for={props.id}>{props.label}</label> <small class="muted">{props.aside}</small>
      </div>
      {props.children}
      <small class="muted" id={`${props.id}-hint`}>
        {props.hint}
      </small>
    </div>
  );
}

function controlProps(id: string, { value, required, onChange }: FieldProps) {
  return {
    id,
    value,
    required,
    'aria-describedby': `${id}-hint`,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
}

/** With `rows` it takes several lines, and is meant for code. */
export function TextField(
  props: FieldProps & { type?: 'password'; placeholder?: string; rows?: number },
) {
  const id = useId();
  const { type, placeholder, rows } = props;
  const shared = {
    ...controlProps(id, props),
    placeholder,
    spellcheck: false,
    autocomplete: 'off',
  };
  return (
    <Labelled {...props} id={id}>
      {rows ? (
        <textarea {...shared} rows={rows} />
      ) : type ? (
        <input {...shared} type="password" />
      ) : (
        <input {...shared} />
      )}
    </Labelled>
  );
}

export interface Choice {
  value: string;
  label: string;
}

export const choicesOf = (values: string[]): Choice[] =>
  values.map((value) => ({ value, label: value }));

export function SelectField(props: FieldProps & { choices: Choice[]; blank: string }) {
  const id = useId();
  return (
    <Labelled {...props} id={id}>
      <select {...controlProps(id, props)}>
        <option value="">{props.blank}</option>
        {props.choices.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </Labelled>
  );
}

export function Checkbox(props: {
  label: string;
  value: boolean;
  onChange: (value: boolean) => void;
}) {
  return (
    <label class="row">
      <input
        type="checkbox"
        checked={props.value}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

/** A page's search, which the key `/` leads to. */
export function SearchBox({
  label,
  value,
  onChange,
}: Pick<FieldProps, 'label' | 'value' | 'onChange'>) {
  const input = useRef<HTMLInputElement>(null);
  useKey('/', () => input.current?.focus());
  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      {!value && <kbd aria-hidden="true">/</kbd>}
    </div>
  );
}

export function Switch<T extends string>(props: {
  label: string;
  choices: readonly T[];
  value: T;
  onChange: (value: T) => void;
}) {
  return (
    <div class="switch" role="group" aria-label={props.label}>
      {props.choices.map((choice) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === props.value}
          onClick={() => props.onChange(choice)}
        >
          {choice}
        </button>
      ))}
    </div>
  );
}

/** The texts of a form, and a function that gives the props which bind a field to one of them. */
export function useFields<Name extends string>(initial: Record<Name, string>) {
  const [values, setValues] = useState(initial);
  const field = (name: Name) => ({
    value: values[name],
    onChange: (value: string) => setValues((old) => ({ ...old, [name]: value })),
  });
  return [values, field] as const;
}
