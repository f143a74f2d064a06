import type { Point, Slot } from './layout';

/** How far into the gap between two columns a curve runs level. */
const bend = 0.4;

/** Control points for a curve that leaves and enters each slot level, as Cytoscape takes them. */
export function curveThrough(route: Slot[]): { weights: number[]; distances: number[] } {
  const hops = route.slice(1).map((to, index) => {
    const from = route[index] ?? to;
    return {
      start: { x: from.x + from.width / 2, y: from.y },
      end: { x: to.x - to.width / 2, y: to.y },
    };
  });
  const points = hops.flatMap(({ start, end }): Point[] => {
    const reach = (end.x - start.x) * bend;
    return [start, { x: start.x + reach, y: start.y }, { x: end.x - reach, y: end.y }, end];
  });
  const [first, last] = [points.shift(), points.pop()];
  if (!first || !last) return { weights: [], distances: [] };

  // Cytoscape measures a point along the straight line between the ends, and across it.
  const [dx, dy] = [last.x - first.x, last.y - first.y];
  const length = Math.hypot(dx, dy);
  return {
    weights: points.map(({ x, y }) => ((x - first.x) * dx + (y - first.y) * dy) / length ** 2),
    distances: points.map(({ x, y }) => ((y - first.y) * dx - (x - first.x) * dy) / length),
  };
}
