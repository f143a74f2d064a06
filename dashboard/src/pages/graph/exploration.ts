import { useState } from 'preact/hooks';
import type { Exploration } from './scene';

const unexplored: Exploration = { pinned: [], openings: [] };

/** What the user has pinned and opened. It starts afresh with each question. */
export function useExploration(question: string) {
  const [kept, setKept] = useState({ question, explored: unexplored });
  const explored = kept.question === question ? kept.explored : unexplored;
  const update = (change: Partial<Exploration>) =>
    setKept({ question, explored: { ...explored, ...change } });
  return {
    explored,
    pin: (id: string) => update({ pinned: [...new Set([...explored.pinned, id])] }),
    open: (id: string) => update({ openings: [...explored.openings, id] }),
  };
}
