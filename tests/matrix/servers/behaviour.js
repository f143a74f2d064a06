// What the matrix's server does, in words that belong to neither era. legacy.js and modern.js put
// it on their SDKs, and give each tool a `call` with these members:
//
//   progress(n), log(level, data)    notifications on the call's own stream
//   ask(method, params)              the client's answer
//   announce(method, params)         a change notice, for whoever has asked for it
//   signal                           aborted when the call is cancelled
import { once } from 'node:events';
import process from 'node:process';

export const say = (text) => ({ content: [{ type: 'text', text }] });

export const levels = ['debug', 'info', 'warning', 'error'];
export const audio = { type: 'audio', data: 'UklGRg==', mimeType: 'audio/wav' };
export const signInUrl = 'https://example.org/sign-in';
/** Every server lists this URI, and this template. */
export const commonUri = 'common://readme';
export const commonTemplate = 'common://pages/{page}';

export const questions = {
  form: [
    'elicitation/create',
    {
      mode: 'form',
      message: 'Name the ship',
      requestedSchema: { type: 'object', properties: { ship: { type: 'string' } } },
    },
  ],
  url: ['elicitation/create', { mode: 'url', message: 'Sign in', url: signInUrl }],
  sampling: [
    'sampling/createMessage',
    { messages: [{ role: 'user', content: { type: 'text', text: 'Ahoy' } }], maxTokens: 10 },
  ],
  roots: ['roots/list', {}],
};

const pageSize = 4;
const numbered = (word) => Array.from({ length: 2 * pageSize + 1 }, (_, n) => `${word}${n}`);

export class Behaviour {
  #name;
  #waits = [];
  #isGrown = false;
  #gate = new EventTarget();

  /** `tools` are those that only one era can have. `refuse` makes its error for a missing URI. */
  constructor(name, { tools, refuse }) {
    this.#name = name;
    this.refuse = refuse;
    this.instructions = `Address ${name} politely.`;
    Object.assign(this.tools, tools);
  }

  tools = {
    echo: ({ text }) => say(text),
    pid: () => say(String(process.pid)),
    regional: ({ region }) => say(region),
    panel: () => say('shown'),
    link: ({ uri = this.#link.uri }) => ({ content: [{ ...this.#link, uri }] }),
    media: () => ({ content: [...say('media').content, audio, this.#link] }),
    async count({ to }, call) {
      for (let step = 1; step <= to; step++) await call.progress(step);
      return say('counted');
    },
    async log({ text }, call) {
      for (const level of levels) await call.log(level, text);
      return say('logged');
    },
    /** Puts these questions one after the other, and gives the answers. */
    async ask({ kinds }, call) {
      const answers = [];
      for (const kind of kinds) answers.push(await call.ask(...questions[kind]));
      return say(JSON.stringify(answers));
    },
    wait: async (_, { signal }) => {
      this.#waits.push('waiting');
      await once(signal, 'abort');
      this.#waits.push('cancelled');
      return say('cancelled');
    },
    waits: () => say(this.#waits.join()),
    /** Reports `step`, and after `release` the next one. */
    hold: async ({ step }, call) => {
      const released = once(this.#gate, 'release');
      await call.progress(step);
      await released;
      await call.progress(step + 1);
      return say(`held from ${step}`);
    },
    release: () => {
      this.#gate.dispatchEvent(new Event('release'));
      return say('released');
    },
    async touch({ uri }, call) {
      await call.announce('notifications/resources/updated', { uri });
      return say('touched');
    },
    grow: async (_, call) => {
      this.#isGrown = true;
      for (const list of ['tools', 'prompts', 'resources'])
        await call.announce(`notifications/${list}/list_changed`);
      return say('grown');
    },
  };

  get #link() {
    return { type: 'resource_link', name: 'report', uri: `unlisted://${this.#name}/report` };
  }

  #define(name) {
    const region = { type: 'string', 'x-mcp-header': 'Region' };
    const particulars = {
      regional: { inputSchema: { type: 'object', properties: { region } } },
      panel: { _meta: { ui: { resourceUri: `ui://${this.#name}/panel` } } },
      job: { execution: { taskSupport: 'optional' } },
    };
    const annotations = { readOnlyHint: true };
    return { name, inputSchema: { type: 'object' }, annotations, ...particulars[name] };
  }

  #page(member, names, define, { cursor = 0 }) {
    const all = this.#isGrown ? [...names, 'grown'] : names;
    const end = Number(cursor) + pageSize;
    return {
      [member]: all.slice(Number(cursor), end).map(define),
      ...(end < all.length && { nextCursor: String(end) }),
    };
  }

  /** For each method, a function of its parameters and the `call`. */
  methods = {
    'tools/list': (params) => {
      const names = [...Object.keys(this.tools), ...numbered('tool')];
      return this.#page('tools', names, (name) => this.#define(name), params);
    },
    'prompts/list': (params) => {
      const define = (name) => ({ name, arguments: [{ name: 'topic' }] });
      return this.#page('prompts', numbered('prompt'), define, params);
    },
    'resources/list': (params) => {
      const uriOf = (name) => (name === 'readme' ? commonUri : `matrix://${this.#name}/${name}`);
      const define = (name) => ({ name, uri: uriOf(name) });
      return this.#page('resources', ['readme', ...numbered('resource')], define, params);
    },
    'resources/templates/list': (params) => {
      const formOf = (name) =>
        name === 'pages' ? commonTemplate : `matrix://${this.#name}/${name}/{topic}`;
      const define = (name) => ({ name, uriTemplate: formOf(name) });
      return this.#page('resourceTemplates', ['pages', ...numbered('template')], define, params);
    },
    'tools/call': ({ name, arguments: args = {} }, call) =>
      name in this.tools ? this.tools[name](args, call) : say(name),
    'prompts/get': async ({ name, arguments: { topic } = {} }, call) => {
      const { content } =
        topic === 'media'
          ? this.tools.media()
          : topic in questions
            ? await this.tools.ask({ kinds: [topic] }, call)
            : say(`${name} of ${this.#name}`);
      return { messages: content.map((block) => ({ role: 'user', content: block })) };
    },
    'resources/read': async ({ uri }, call) => {
      const topic = uri.split('/').at(-1);
      if (topic === 'missing') throw this.refuse(uri);
      const text =
        topic in questions
          ? JSON.stringify([await call.ask(...questions[topic])])
          : `${this.#name} read ${uri}`;
      return { contents: [{ uri, text }] };
    },
    'completion/complete': ({ ref, argument }) => ({
      completion: { values: [this.#name, ref.name ?? ref.uri, argument.value] },
    }),
  };
}

export const capabilities = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};
