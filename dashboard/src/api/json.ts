// JSON that passes between users and servers, in which no number may be rounded.

/** A number that a double would change, kept as it was written. */
interface RawNumber {
  readonly rawJSON: string;
}

export type Json = null | boolean | number | string | RawNumber | Json[] | JsonObject;

export interface JsonObject {
  [member: string]: Json | undefined;
}

declare global {
  interface JSON {
    rawJSON(text: string): RawNumber;
    isRawJSON(value: unknown): value is RawNumber;
  }
}

export function parseExactly(text: string): Json {
  const keepSpelling = (_: string, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' && context?.source && context.source !== String(value)
      ? JSON.rawJSON(context.source)
      : value;
  return JSON.parse(text, keepSpelling) as Json;
}

/** The text's value, or nothing if it is not JSON. */
export function tryParse(text: string): Json | undefined {
  try {
    return parseExactly(text);
  } catch {
    return undefined;
  }
}

/** Reads what a user has typed as the members of an object. Empty text has none. */
export function parseObject(text: string, what: string): JsonObject {
  const value = text.trim() === '' ? {} : tryParse(text);
  if (!isObject(value))
    throw new Error(`${what} must be a JSON object, such as {"name": "value"}.`);
  return value;
}

export function isObject(value: Json | undefined): value is JsonObject {
  return (
    typeof value === 'object' && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value)
  );
}

export const isCompound = (value: Json | undefined) => Array.isArray(value) || isObject(value);

export const indented = (value: unknown) => JSON.stringify(value, null, 2);

/** A string as it is, and anything else as JSON. */
export const asText = (value: Json) => (typeof value === 'string' ? value : JSON.stringify(value));
