import { Icon, type IconName } from './Icon';

export interface Look {
  tone: 'good' | 'warning' | 'bad' | 'muted';
  icon: IconName;
}

const good: Look = { tone: 'good', icon: 'healthy' };
const warning: Look = { tone: 'warning', icon: 'degraded' };
const bad: Look = { tone: 'bad', icon: 'down' };
const idle: Look = { tone: 'muted', icon: 'idle' };
const waiting: Look = { tone: 'muted', icon: 'waiting' };

/** The node's words for health, impact, state and outcome. Any other is the code of a failure. */
const looks = new Map<string, Look>([
  ...['healthy', 'running', 'ready', 'ok'].map((word) => [word, good] as const),
  ...['degraded', 'restarting', 'tool-error', 'tool-quarantined'].map(
    (word) => [word, warning] as const,
  ),
  ...['starting', 'stopping', 'draining', 'input-required'].map((word) => [word, waiting] as const),
  ...['idle', 'cancelled', 'not-sent'].map((word) => [word, idle] as const),
  ['unknown', { tone: 'muted', icon: 'unknown' }],
  ['unreachable', { tone: 'warning', icon: 'unreachable' }],
  ['login', { tone: 'warning', icon: 'key' }],
]);

export const lookOf = (word: string): Look => looks.get(word) ?? bad;

export function Status({ word, isBare = false }: { word: string; isBare?: boolean }) {
  const { tone, icon } = lookOf(word);
  return (
    <span class={`status ${tone}`} title={isBare ? word : undefined}>
      <Icon name={icon} />
      <span class={isBare ? 'unseen' : ''}>{word}</span>
    </span>
  );
}
