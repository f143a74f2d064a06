import { useState } from 'preact/hooks';
import { asFailure } from '../api/client';
import type { Failure } from '../api/types';

export interface Outcome<T> {
  isBusy: boolean;
  result?: T;
  failure?: Failure;
}

/** Something that the user sets off, and how it went. It runs once at a time. */
export function useAction<Inputs extends unknown[], T>(
  act: (...inputs: Inputs) => Promise<T>,
): Outcome<T> & { run: (...inputs: Inputs) => void } {
  const [outcome, setOutcome] = useState<Outcome<T>>({ isBusy: false });
  async function perform(inputs: Inputs) {
    setOutcome({ isBusy: true });
    try {
      setOutcome({ isBusy: false, result: await act(...inputs) });
    } catch (error) {
      setOutcome({ isBusy: false, failure: asFailure(error) });
    }
  }
  return {
    ...outcome,
    run(...inputs) {
      if (!outcome.isBusy) void perform(inputs);
    },
  };
}
