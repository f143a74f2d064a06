import type { GraphNode } from '../../api/graph';
import { Icon } from '../../ui/Icon';
import { Status } from '../../ui/Status';

export type PickNode = (id: string) => void;

/** A node in a list, with its impact in place of its health if one is given. */
export function NodeButton({
  node,
  word = node.health,
  onPick,
}: {
  node: GraphNode;
  word?: string;
  onPick: PickNode;
}) {
  return (
    <button class="quiet node-button" onClick={() => onPick(node.id)}>
      <Icon name={node.type} />
      <span class="clipped">{node.label}</span>
      <Status word={word} isBare />
    </button>
  );
}
