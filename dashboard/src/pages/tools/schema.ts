// Turns a tool's schema into the fields of a form, and what was typed into arguments. The server
// validates them; this only has to get each value's type right.

import { asText, isObject, tryParse, type Json, type JsonObject } from '../../api/json';
import type { Choice } from '../../ui/forms';

export interface Parameter {
  name: string;
  /** A type of JSON Schema, or `JSON` if there is no single one. */
  type: string;
  isRequired: boolean;
  description?: string;
  preset?: string;
  /** Each one's value is JSON. */
  choices?: Choice[];
}

/** What has been typed, by parameter. */
export type Texts = ReadonlyMap<string, string>;

const listIn = (value: Json | undefined) => (Array.isArray(value) ? value : []);

/** Looks through a local `$ref`, and through the "or null" that marks many optional parameters. */
function simplified(schema: Json | undefined, root: JsonObject): JsonObject {
  if (!isObject(schema)) return {};
  const options = listIn(schema.anyOf ?? schema.oneOf).filter(
    (one) => !isObject(one) || one.type !== 'null',
  );
  const own = options.length === 1 && isObject(options[0]) ? { ...options[0], ...schema } : schema;
  if (typeof own.$ref !== 'string') return own;
  const steps = own.$ref.split('/').slice(1);
  const target = steps.reduce<Json | undefined>(
    (at, step) => (isObject(at) ? at[step] : undefined),
    root,
  );
  return isObject(target) ? { ...target, ...own } : own;
}

export function parametersOf(root: JsonObject): Parameter[] {
  const properties = isObject(root.properties) ? root.properties : {};
  return Object.entries(properties).map(([name, property]) => {
    const schema = simplified(property, root);
    const types = [schema.type].flat().filter((type) => type !== 'null');
    const type = types.length === 1 && typeof types[0] === 'string' ? types[0] : 'JSON';
    const values = type === 'boolean' ? [true, false] : listIn(schema.enum);
    return {
      name,
      type,
      isRequired: listIn(root.required).includes(name),
      description: typeof schema.description === 'string' ? schema.description : undefined,
      preset: schema.default === undefined ? undefined : asText(schema.default),
      choices:
        values.length > 0
          ? values.map((value) => ({ value: JSON.stringify(value), label: asText(value) }))
          : undefined,
    };
  });
}

const isPlainText = ({ type, choices }: Parameter) => type === 'string' && !choices;

/** An empty field is left out, so that the server's default applies. */
export function argumentsOf(parameters: Parameter[], texts: Texts): JsonObject {
  const members = parameters.flatMap((parameter) => {
    const { name, type } = parameter;
    const text = texts.get(name);
    if (!text) return [];
    const value = isPlainText(parameter) ? text : tryParse(text);
    if (value !== undefined) return [[name, value] as const];
    throw new Error(
      `${name} must be ${['number', 'integer'].includes(type) ? 'a number' : 'valid JSON'}.`,
    );
  });
  return Object.fromEntries(members);
}

export function textsOf(parameters: Parameter[], given: JsonObject): Texts {
  const texts = parameters.flatMap((parameter) => {
    const value = Object.hasOwn(given, parameter.name) ? given[parameter.name] : undefined;
    if (value === undefined) return [];
    return [
      [parameter.name, isPlainText(parameter) ? asText(value) : JSON.stringify(value)] as const,
    ];
  });
  return new Map(texts);
}
