import { nodeTypes } from '../../api/graph';
import { Icon } from '../../ui/Icon';
import { Table } from '../../ui/layout';
import { Status } from '../../ui/Status';
import { foldLabel } from './elements';
import type { Folded } from './fold';
import type { PickNode } from './NodeButton';
import type { Scene } from './scene';
import { typeNames } from './subgraph';

interface Props {
  scene: Scene;
  folded: Folded;
  selected?: string;
  onPick: PickNode;
}

/** All that the canvas draws, for keyboards and screen readers. */
export function NodeList({ scene, folded, selected, onPick }: Props) {
  const { graph } = scene;
  const labelOf = (id = '') => graph.nodes.get(id)?.label;
  function targetsOf(id: string): string {
    const labels = graph.edgesOutOf(id).map(({ to }) => labelOf(to));
    return labels.length > 4
      ? `${labels.slice(0, 3).join(', ')} and ${labels.length - 3} more`
      : labels.join(', ');
  }
  return (
    <div class="node-list">
      <Table label="Nodes" columns={['Name', 'Type', 'Health', 'Leads to', 'Evidence']}>
        {nodeTypes.flatMap((type) => [
          ...folded.nodes
            .filter((node) => node.type === type)
            .map(({ id, label, health, evidence }) => (
              <tr key={id} aria-current={id === selected}>
                <th scope="row">
                  <button class="link" onClick={() => onPick(id)}>
                    <Icon name={type} />
                    {label}
                  </button>
                </th>
                <td>{typeNames[type]}</td>
                <td>
                  <Status word={health} />
                </td>
                <td class="prose">{targetsOf(id)}</td>
                <td class="prose muted">{evidence[0]}</td>
              </tr>
            )),
          ...folded.folds
            .filter((fold) => fold.type === type)
            .map((fold) => (
              <tr key={fold.id}>
                <td colSpan={5}>
                  <button class="link" onClick={() => onPick(fold.id)}>
                    {foldLabel(fold, scene)} {fold.parent && `under ${labelOf(fold.parent) ?? ''}`}
                  </button>
                </td>
              </tr>
            )),
        ])}
      </Table>
    </div>
  );
}
