import { SelectField, TextField } from '../../ui/forms';
import type { Parameter, Texts } from './schema';

interface Props {
  parameters: Parameter[];
  texts: Texts;
  onChange: (texts: Texts) => void;
}

const examples: Record<string, string | undefined> = {
  array: '[…]',
  object: '{…}',
  JSON: 'Any JSON value',
};

export function ParameterFields({ parameters, texts, onChange }: Props) {
  if (parameters.length === 0) return <p class="muted">It declares no arguments.</p>;
  return (
    <>
      {parameters.map(({ name, type, isRequired, description, preset, choices }) => {
        const field = {
          label: name,
          aside: isRequired ? `${type}, required` : type,
          hint: description,
          required: isRequired,
          value: texts.get(name) ?? '',
          onChange: (text: string) => onChange(new Map(texts).set(name, text)),
        };
        const example = examples[type];
        return choices ? (
          <SelectField
            key={name}
            {...field}
            choices={choices}
            blank={preset ? `Default (${preset})` : 'Not set'}
          />
        ) : (
          <TextField
            key={name}
            {...field}
            rows={example ? 3 : undefined}
            placeholder={preset ?? example}
          />
        );
      })}
    </>
  );
}
