import type { NodeSingular, StylesheetJson } from 'cytoscape';
import type { IconName } from '../../ui/Icon';
import { iconPaths } from '../../ui/icons';
import { nodeHeight } from './layout';

export const labelFont = { size: 13, weight: 500, family: 'Inter, system-ui, sans-serif' };
/** The room that a box keeps for its two icons. */
export const labelPadding = 68;

/** A canvas knows no custom properties, so the theme's colours are read off an element. */
function colourReader(): (name: string) => string {
  const colours = new Map<string, string>();
  return (name) => {
    if (!colours.has(name)) {
      const probe = document.body.appendChild(document.createElement('span'));
      probe.style.color = `var(--${name})`;
      colours.set(name, getComputedStyle(probe).color);
      probe.remove();
    }
    return colours.get(name) ?? '';
  };
}

function iconImage(name: IconName, colour: string): string {
  // It is drawn at four times its size, to stay sharp when the user zooms in.
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64" viewBox="0 0 16 16">` +
    `<path d="${iconPaths[name]}" fill="none" stroke="${colour}" stroke-width="1.4" ` +
    `stroke-linecap="round" stroke-linejoin="round"/></svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

/** The style for the present theme. elements.ts gives the classes and the data. */
export function drawingStyle(): StylesheetJson {
  const colour = colourReader();
  const text = { label: 'data(label)', 'font-family': labelFont.family, 'text-valign': 'center' };
  const line = (name: string) => ({
    'line-color': colour(name),
    'target-arrow-color': colour(name),
  });
  const alarm = (tone: string) => ({
    'background-color': colour(`${tone}-wash`),
    'border-color': colour(tone),
    'border-width': 1.5,
  });
  const rules = {
    core: { 'active-bg-opacity': 0 },
    node: { width: 'data(width)', 'overlay-opacity': 0 },
    '.box': {
      ...text,
      shape: 'round-rectangle',
      'corner-radius': 9,
      height: nodeHeight,
      color: colour('text'),
      'font-size': labelFont.size,
      'font-weight': labelFont.weight,
      'text-wrap': 'ellipsis',
      'text-max-width': (node: NodeSingular) => Number(node.data('width')) - labelPadding + 4,
      // A label to the right of its box, moved back into it, is the only kind that aligns left.
      'text-halign': 'right',
      'text-margin-x': (node: NodeSingular) => 34 - Number(node.data('width')),
      'background-color': colour('surface'),
      'border-color': colour('line-strong'),
      'border-width': 1,
      'background-image': (node: NodeSingular) => [
        iconImage(node.data('symbol') as IconName, colour('muted')),
        iconImage(node.data('glyph') as IconName, colour(node.data('tone') as string)),
      ],
      'background-width': [16, 16],
      'background-height': [16, 16],
      'background-position-x': ['0%', '100%'],
      'background-offset-x': [11, -10],
    },
    '.box.warning': alarm('warning'),
    '.box.bad': alarm('bad'),
    '.box.fold': { 'background-color': colour('sunken'), color: colour('muted') },
    '.box.hovered': { 'border-color': colour('accent') },
    '.box.chosen': { 'outline-color': colour('accent'), 'outline-width': 2, 'outline-offset': 3 },
    '.heading': {
      ...text,
      shape: 'rectangle',
      height: 1,
      events: 'no',
      color: colour('muted'),
      'font-size': 11,
      'font-weight': 600,
      'text-valign': 'top',
      'text-margin-y': -7,
      'background-color': colour('line-strong'),
    },
    edge: {
      ...line('edge'),
      width: 1.25,
      events: 'no',
      'target-arrow-shape': 'triangle',
      'arrow-scale': 0.7,
      'curve-style': 'unbundled-bezier',
    },
    'edge.forward': {
      'source-endpoint': '50% 0',
      'target-endpoint': '-50% 0',
      'edge-distances': 'endpoints',
      'control-point-weights': 'data(weights)',
      'control-point-distances': 'data(distances)',
    },
    'edge.backward': { 'control-point-distances': 60 },
    'edge.weak': { 'line-style': 'dashed', 'line-dash-pattern': [5, 4] },
    'edge.traced': { ...line('accent'), width: 1.75, 'z-index': 1 },
    'edge.warning': { ...line('warning'), 'z-index': 2 },
    'edge.bad': { ...line('bad'), width: 1.75, 'z-index': 3 },
    '.faded': { opacity: 0.35 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style })) as StylesheetJson;
}
