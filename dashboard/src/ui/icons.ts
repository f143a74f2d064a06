const circle = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const box = (x: number, y: number, width: number, height: number) =>
  `M${x + 1} ${y}h${width - 2}q1 0 1 1v${height - 2}q0 1-1 1h${2 - width}q-1 0-1-1v${2 - height}q0-1 1-1`;

const ring = circle(8, 8, 6.25);

/** Strokes on a grid of 16, shared by the page and the graph's canvas. */
export const iconPaths = {
  // Each health has an outline of its own, so that none is told by colour alone.
  healthy: `${ring}M5.4 8.2l1.8 1.8 3.4-3.8`,
  degraded: 'M8 2l6.5 11.5h-13zM8 6.6v2.8M8 11.4v.1',
  down: 'M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4zM5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2',
  unknown:
    'M6.4 2a6.2 6.2 0 0 1 3.2 0M6.4 14a6.2 6.2 0 0 0 3.2 0M2 6.4a6.2 6.2 0 0 0 0 3.2M14 6.4a6.2 6.2 0 0 1 0 3.2M3.6 3.6v0M12.4 3.6v0M3.6 12.4v0M12.4 12.4v0',
  unreachable: `${ring}M3.7 12.3l8.6-8.6`,
  idle: `${ring}M5.6 8h4.8`,
  waiting: `${ring}M8 4.8V8l2.2 1.4`,

  agent: 'M7 2.5l1.4 4.1L12.5 8 8.4 9.4 7 13.5 5.6 9.4 1.5 8l4.1-1.4zM13 1.5v3M11.5 3h3',
  gateway: `${circle(3.5, 8, 2)}${circle(12.5, 3.5, 1.75)}${circle(12.5, 12.5, 1.75)}M5.3 7.1l5.6-2.8M5.3 8.9l5.6 2.8`,
  instance: `${box(2, 2.5, 12, 4.5)}${box(2, 9, 12, 4.5)}M4.6 4.75h.1M4.6 11.25h.1`,
  service: 'M8 1.75l5.5 3v6.5l-5.5 3-5.5-3v-6.5zM2.7 4.9L8 8l5.3-3.1M8 8v6',
  device: `${box(4, 4, 8, 8)}M6.5 1.5V4M9.5 1.5V4M6.5 12v2.5M9.5 12v2.5M1.5 6.5H4M1.5 9.5H4M12 6.5h2.5M12 9.5h2.5`,

  activity: 'M1.5 8h2.8l2-5.5 3.4 11 2-5.5h2.8',
  close: 'M4 4l8 8M12 4l-8 8',
  collapsed: 'M6 4l4 4-4 4',
  expanded: 'M4 6l4 4 4-4',
  fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
  key: `${circle(5, 11, 3)}M7.2 8.8l6.3-6.3M11.5 4.5l2 2`,
  leave: 'M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3',
  minus: 'M3 8h10',
  moon: 'M13.6 9.6A6 6 0 1 1 6.4 2.4a5.2 5.2 0 0 0 7.2 7.2z',
  pencil: 'M2.5 13.5l.7-3.2 8-8 2.5 2.5-8 8z',
  plus: 'M8 3v10M3 8h10',
  refresh: 'M13.4 9a5.5 5.5 0 1 1-.9-4.2M13.2 1.8v3.4H9.8',
  search: `${circle(7, 7, 4.5)}M10.4 10.4L14 14`,
  sun: `${circle(8, 8, 2.75)}M8 1.25v1.25M8 13.5v1.25M1.25 8H2.5M13.5 8h1.25M3.2 3.2l.9.9M11.9 11.9l.9.9M3.2 12.8l.9-.9M11.9 4.1l.9-.9`,
  tool: 'M9 1.75L3 9h4.5L7 14.25 13 7H8.5z',
  upload: 'M8 10.5v-8M5 5.5l3-3 3 3M2.5 10.5v3h11v-3',
  widgets: `${box(2, 2, 5, 5)}${box(9, 2, 5, 5)}${box(2, 9, 5, 5)}${box(9, 9, 5, 5)}`,
};
