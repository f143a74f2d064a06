import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { serveEstate } from './support/estate.js';
import { arrowsOf, byId, idsOf, moment, serveGraph } from './support/graph.js';
import { Sandbox } from './support/sandbox.js';
import { until } from './support/wait.js';

const printed = async (box, ...words) => (await box.run(['graph', ...words])).stdout;

const dotString = /"(?:[^"\\\n]|\\.)*"/g;
const mermaidString = /"[^"\n]*"/g;

/** A diagram's lines with each quoted string emptied: all that its reader takes as syntax. */
const syntaxOf = (diagram, string) => diagram.replace(string, '""').trimEnd().split('\n');

describe('fleetgate graph', () => {
  const box = new Sandbox({ after });
  let graph;
  before(async () => ({ graph } = await serveEstate(box)));

  test('prints a tree that has each node, indented below what leads to it', async () => {
    const tree = await printed(box);
    for (const id of idsOf(await graph.all())) assert.ok(tree.includes(id), `${id} in\n${tree}`);
    const lines = tree.split('\n');
    const indents = ['instance:home', 'service:hub', 'device:bridge', 'device:lamp'].map((id) =>
      lines.find((line) => line.includes(id)).indexOf(id),
    );
    assert.ok(
      indents.every((indent, at) => at === 0 || indent > indents[at - 1]),
      tree,
    );
    assert.match(tree, /device:lamp.*Kitchen light/);
  });

  test('prints a path in order, and a blast radius with its impacts and tools', async () => {
    assert.match(
      await printed(box, 'path', 'agent:family', 'lamp'),
      /agent:family.*gateway:.*instance:home.*service:hub.*device:bridge.*device:lamp/s,
    );
    const blast = await printed(box, 'blast-radius', 'mqtt');
    for (const words of ['broken', 'degraded', 'unreachable', 'notes__jot', 'agent:scribe'])
      assert.ok(blast.includes(words), `${words} in\n${blast}`);
    assert.doesNotMatch(blast, /shop|clerk/);
  });

  test('--json prints what REST answers to the same parameters', async () => {
    const outlineOf = (answer) => ({
      nodes: answer.nodes.map(({ id, depth, impact }) => [id, depth, impact]),
      edges: arrowsOf(answer).sort(),
      tools: answer.tools?.toSorted(),
      degradedTools: answer.degraded_tools?.toSorted(),
      cursor: answer.next_cursor,
    });
    for (const [words, answer] of [
      ['--min-confidence 0', await graph.all()],
      ['--type device --health unknown', await graph.all({ type: 'device', health: 'unknown' })],
      [
        'neighbors shop__order --depth 2 --direction out --min-confidence 0.5',
        await graph.neighbors('shop', { depth: 2, direction: 'out', min_confidence: 0.5 }),
      ],
      ['path agent:family lamp', await graph.path('agent:family', 'lamp')],
      ['blast-radius mqtt', await graph.blastRadius('mqtt')],
    ]) {
      const json = JSON.parse(await printed(box, ...words.split(' '), '--json'));
      assert.deepEqual(outlineOf(json), outlineOf(answer), words);
    }
  });

  test('--format dot draws each node and edge', async () => {
    const whole = await graph.all();
    const dot = await printed(box, '--format', 'dot');
    assert.match(dot, /^digraph .*\{\n.*\}\n$/s);
    for (const id of idsOf(whole)) assert.ok(dot.includes(`"${id}" [`), `${id} in\n${dot}`);
    assert.deepEqual(
      [...dot.matchAll(/"(\S+)" -> "(\S+)"/g)].map(([, from, to]) => `${from} > ${to}`).sort(),
      arrowsOf(whole).sort(),
    );
  });

  test('--format mermaid draws each node and edge', async () => {
    const { nodes, edges } = await graph.neighbors('web', { depth: 2 });
    const mermaid = await printed(box, 'neighbors', 'web', '--depth', '2', '--format', 'mermaid');
    const lines = syntaxOf(mermaid, mermaidString);
    assert.match(lines[0], /^(flowchart|graph) (LR|TD)$/);
    assert.equal(lines.filter((line) => /^\s*\w+[[({]+""/.test(line)).length, nodes.length);
    assert.equal(lines.filter((line) => /[-.]->/.test(line)).length, edges.length);
  });

  test('fails with status 1 for an unknown id, and 2 for wrong usage', async () => {
    const { stderr } = await box.run(['graph', 'neighbors', 'nothing'], { status: 1 });
    assert.match(stderr, /\[not-found\]/);
    for (const words of [['path', 'hub'], ['blast-radius'], ['--format', 'png']])
      await box.run(['graph', ...words], { status: 2 });
  });
});

test('--json joins all the pages of an answer', async (t) => {
  const box = new Sandbox(t);
  const graph = await serveGraph(box);
  const names = Array.from({ length: 10_001 }, (_, n) => `d${n}`);
  const devices = Object.fromEntries(names.map((name) => [name, { depends_on: ['hub'] }]));
  await graph.push('many', { devices, services: { hub: {} } });
  await until('it shows', async () => (await graph.all({ q: 'hub' })).nodes.length);
  const answer = JSON.parse(await printed(box, 'blast-radius', 'hub', '--json'));
  assert.equal(new Set(idsOf(answer)).size, names.length + 1);
  assert.deepEqual([answer.edges.length, answer.next_cursor], [names.length, null]);
});

test('a hostile label stays text in a tree and in both diagrams', async (t) => {
  const box = new Sandbox(t);
  const graph = await serveGraph(box);
  async function drawings(label) {
    const services = { odd: { label: `${label} end`, depends_on: ['even'] }, even: {} };
    await graph.push('labels', { services });
    await graph.has('service:odd');
    const draw = (...options) => printed(box, 'neighbors', 'odd', ...options);
    const [tree, dot, mermaid] = await Promise.all([
      draw(),
      draw('--format', 'dot'),
      draw('--format', 'mermaid'),
    ]);
    await graph.withdraw('labels');
    await graph.lacks('service:odd');
    return { tree, dot, mermaid };
  }
  const plain = await drawings('plain');
  for (const label of [
    '"]; "a" -> "b" [label="',
    'slash\\"]; c -> d; //',
    '"] --> e["f',
    'one\nclick g call h()\r\ntwo',
    '<img src=x onerror=i()> `j` %%{init: {}}%%',
    '\x1b[2J\x07\x9b31m',
  ]) {
    const { tree, dot, mermaid } = await drawings(label);
    for (const text of [tree, dot, mermaid]) {
      assert.match(text, /end/);
      assert.doesNotMatch(text.replaceAll('\n', ''), /\p{Cc}/u);
    }
    assert.equal(tree.split('\n').length, plain.tree.split('\n').length, tree);
    assert.deepEqual(syntaxOf(dot, dotString), syntaxOf(plain.dot, dotString));
    assert.deepEqual(syntaxOf(mermaid, mermaidString), syntaxOf(plain.mermaid, mermaidString));
    assert.doesNotMatch(mermaid, /<img|`|%%/);
  }
});

test('watch prints each change as it comes, and diff and --at look back', async (t) => {
  const box = new Sandbox(t);
  const graph = await serveGraph(box);
  const [plain, json] = [[], ['--json']].map((more) => box.start(['graph', 'watch', ...more]));
  let round = 0;
  await until('both are watching', async () => {
    await graph.push('warm-up', { services: { tick: { label: `round ${round++}` } } });
    return [plain, json].every(({ stdout }) => stdout.includes('service:tick'));
  });
  await graph.push('office', { services: { mail: { health: 'healthy' } } });
  await graph.has('service:mail');
  const earlier = await moment();
  await graph.push('office', { services: { mail: { health: 'down' } } });

  await until('the change is printed', () => /service:mail.*down/.test(plain.stdout));
  await until('the change is reported', () =>
    json.reports.some(
      (event) => event.type === 'delta' && byId(event, 'health')['service:mail'] === 'down',
    ),
  );
  assert.match(await printed(box, 'diff', earlier), /service:mail.*(healthy.*down|down.*healthy)/);
  assert.match(await printed(box, '--at', earlier), /service:mail.*healthy/);
});
