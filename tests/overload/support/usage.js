import { readdirSync, readFileSync } from 'node:fs';

export const mebibyte = 2 ** 20;

/** What a process holds now, and its peak so far. Memory is in MiB. */
export function usageOf(pid) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const field = (name) => Number(status.match(new RegExp(`^${name}:\\s*(\\d+)`, 'm'))[1]);
  return {
    resident: field('VmRSS') / 1024,
    anonymous: field('RssAnon') / 1024,
    peak: field('VmHWM') / 1024,
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    threads: field('Threads'),
  };
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}
