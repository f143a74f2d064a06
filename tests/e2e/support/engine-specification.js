import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { gunzipSync } from 'node:zlib';
import Ajv from 'ajv';
import { parse } from 'yaml';

/** Debian's docker-doc has the versions up to its own. Moby's `api/docs` has them all. */
const folders = [process.env.DOCKER_API_SPECS, '/usr/share/doc/docker-doc/api'].filter(Boolean);

const valuePatterns = { boolean: /^(true|false)$/, integer: /^\d+$/, string: /^/ };

/** The words in backticks that `pattern` finds in the specification's prose. */
const wordsIn = (text, pattern) => [...text.matchAll(pattern)].map(([, word]) => word);

/** A schema that also refuses each member that it does not name. */
function closed(schema) {
  if (Array.isArray(schema)) return schema.map(closed);
  if (typeof schema !== 'object' || schema === null) return schema;
  const copy = Object.fromEntries(
    Object.entries(schema).map(([key, value]) => [key, closed(value)]),
  );
  return copy.properties ? { additionalProperties: false, ...copy } : copy;
}

/** Docker's own description of one version of the Engine API. */
export class Specification {
  #document;
  #ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });

  /** Gives nothing if this machine lacks that version. */
  static find(version) {
    const file = folders
      .flatMap((folder) => ['yaml', 'yaml.gz'].map((end) => join(folder, `v${version}.${end}`)))
      .find(existsSync);
    if (!file) return undefined;
    const bytes = readFileSync(file);
    return new Specification(parse(String(file.endsWith('.gz') ? gunzipSync(bytes) : bytes)));
  }

  constructor(document) {
    this.#document = document;
    this.#ajv.addSchema({ definitions: closed(document.definitions) }, 'engine');
  }

  /** Checks a request, and all that the engine sent for it. */
  check({ method, url, status, type, bodies }) {
    const { basePath, paths } = this.#document;
    const { pathname, searchParams } = new URL(url, 'http://engine.invalid');
    assert.ok(pathname === '/version' || pathname.startsWith(`${basePath}/`), url);
    const operation = paths[pathname.replace(basePath, '')]?.[method.toLowerCase()];
    assert.ok(operation, `there is no ${method} ${pathname}`);
    for (const [name, value] of searchParams) this.#checkParameter(operation, name, value);

    assert.ok(operation.produces.includes(type), `${pathname} gives no ${type}`);
    const schema = JSON.stringify(operation.responses[status].schema).replaceAll('"#', '"engine#');
    const validate = this.#ajv.compile(JSON.parse(schema));
    for (const body of bodies) {
      assert.ok(validate(body), `${pathname}: ${JSON.stringify(validate.errors)}`);
      if (body.Action) this.#checkEvent(body.Action.split(':')[0]);
    }
  }

  #checkParameter({ parameters = [] }, name, value) {
    const parameter = parameters.find((known) => known.in === 'query' && known.name === name);
    assert.ok(parameter, `there is no parameter ${name}`);
    assert.match(value, valuePatterns[parameter.type]);
    if (name !== 'filters') return;
    const filters = JSON.parse(value);
    for (const [filter, values] of Object.entries(filters)) {
      const known = wordsIn(parameter.description, /^- `([\w-]+)/gm);
      assert.ok(known.includes(filter), `there is no filter ${filter}`);
      assert.ok(Array.isArray(values) && values.every((each) => typeof each === 'string'), value);
    }
    const types = this.#document.definitions.EventMessage.properties.Type.enum;
    for (const type of filters.type ?? []) assert.ok(types.includes(type), `no type ${type}`);
    for (const event of filters.event ?? []) this.#checkEvent(event);
  }

  #checkEvent(name) {
    const [list] = this.#document.paths['/events'].get.description.match(/^Containers report.*/m);
    assert.ok(wordsIn(list, /`(\w+)`/g).includes(name), `no container reports ${name}`);
  }
}
