// A layered layout. General ones choose layers from the edges; here a node's type decides, so that
// servers always stand in one column. Rows follow Sugiyama's method.

import { nodeTypes, type Ends, type NodeType } from '../../api/graph';

export const nodeHeight = 36;
const rowGap = 14;
const columnGap = 64;
const sweeps = 4;

export interface Point {
  x: number;
  y: number;
}

export interface Box {
  id: string;
  type: NodeType;
  width: number;
}

/** A node, or the place where a long edge crosses a column. */
export interface Slot extends Point {
  width: number;
  height: number;
  column: number;
  before: Slot[];
  after: Slot[];
}

export interface Layout {
  slots: Map<string, Slot>;
  /** The slots that each edge passes, with both its ends. */
  routes: Map<Ends, Slot[]>;
}

/** Each type takes as many columns as its longest chain, such as service to service, has links. */
function assignColumns(boxes: Box[], edges: Ends[]): Map<string, number> {
  const parentsOf = Map.groupBy(edges, ({ to }) => to);
  const columns = new Map<string, number>();
  for (const type of nodeTypes) {
    const first = Math.max(-1, ...columns.values()) + 1;
    const peers = new Set(boxes.filter((box) => box.type === type).map(({ id }) => id));
    const begun = new Set<string>();
    const place = (id: string): number => {
      // Meeting a node that is begun but not placed closes a cycle, whose last edge then runs back.
      if (begun.has(id)) return columns.get(id) ?? -1;
      begun.add(id);
      const parents = (parentsOf.get(id) ?? []).filter(({ from }) => peers.has(from));
      const column = Math.max(first, ...parents.map(({ from }) => place(from) + 1));
      columns.set(id, column);
      return column;
    };
    peers.forEach(place);
  }
  return columns;
}

const meanY = (slots: Slot[]) => slots.reduce((sum, { y }) => sum + y, 0) / slots.length;

/** Puts each slot as near to its wish as their order and heights allow, by pooling neighbours. */
function pack(column: Slot[], wishOf: (slot: Slot) => number): void {
  const pools: { top: number; members: { slot: Slot; offset: number }[] }[] = [];
  let height = 0;
  for (const slot of column) {
    const offset = height + slot.height / 2;
    height += slot.height + rowGap;
    let pool = { top: wishOf(slot) - offset, members: [{ slot, offset }] };
    for (let last = pools.at(-1); last && last.top > pool.top; last = pools.at(-1)) {
      pools.pop();
      const members = [...last.members, ...pool.members];
      const top =
        (last.top * last.members.length + pool.top * pool.members.length) / members.length;
      pool = { top, members };
    }
    pools.push(pool);
  }
  for (const { top, members } of pools)
    for (const { slot, offset } of members) slot.y = top + offset;
}

function sweep(columns: Slot[][], side: 'before' | 'after'): void {
  for (const column of side === 'before' ? columns : columns.toReversed()) {
    const wishes = new Map(
      column.map((slot) => [slot, slot[side].length > 0 ? meanY(slot[side]) : slot.y]),
    );
    const wishOf = (slot: Slot) => wishes.get(slot) ?? 0;
    column.sort((a, b) => wishOf(a) - wishOf(b));
    pack(column, wishOf);
  }
}

/** Where the edges leave a choice, boxes keep the order in which they are given. */
export function layOut(boxes: Box[], edges: Ends[]): Layout {
  const columnOf = assignColumns(boxes, edges);
  const columns: Slot[][] = [];
  function addSlot(column: number, width: number, height: number): Slot {
    const slot = { x: 0, y: 0, width, height, column, before: [], after: [] };
    (columns[column] ??= []).push(slot);
    return slot;
  }

  const slots = new Map(
    boxes.map(({ id, width }) => [id, addSlot(columnOf.get(id) ?? 0, width, nodeHeight)]),
  );
  const routes = new Map<Ends, Slot[]>();
  for (const edge of edges) {
    const [from, to] = [slots.get(edge.from), slots.get(edge.to)];
    if (!from || !to || from.column >= to.column) continue;
    const route = [from];
    for (let last = from; last !== to;) {
      const next = last.column + 1 === to.column ? to : addSlot(last.column + 1, 0, 0);
      last.after.push(next);
      next.before.push(last);
      route.push(next);
      last = next;
    }
    routes.set(edge, route);
  }

  let left = 0;
  for (const column of columns) {
    const width = Math.max(...column.map((slot) => slot.width));
    for (const slot of column) Object.assign(slot, { x: left + width / 2, width });
    left += width + columnGap;
    pack(column, () => 0);
  }
  for (let round = 0; round < sweeps; round++) {
    sweep(columns, 'before');
    sweep(columns, 'after');
  }
  sweep(columns, 'before');
  return { slots, routes };
}
