import { useRole } from '../../shell/me';
import { linkTo } from '../../shell/route';
import { compareNames } from '../../ui/format';
import { Note } from '../../ui/states';
import { Status } from '../../ui/Status';
import type { PickNode } from './NodeButton';
import type { Scene } from './scene';
import { isTroubled } from './subgraph';

const namedMax = 4;

/** What is failing, at a glance. */
export function Troubles({ scene, onPick }: { scene: Scene; onPick: PickNode }) {
  const troubled = [...scene.graph.nodes.values()]
    .filter(isTroubled)
    .sort(
      (a, b) =>
        Number(b.health === 'down') - Number(a.health === 'down') || compareNames(a.label, b.label),
    );
  return (
    <div class="row wrap" role="group" aria-label="Failing">
      {troubled.slice(0, namedMax).map(({ id, label, health }) => (
        <button key={id} class="chip" onClick={() => onPick(id)}>
          <Status word={health} isBare />
          <span class="clipped">{label}</span>
        </button>
      ))}
      {troubled.length > namedMax && (
        <span class="muted">and {troubled.length - namedMax} more</span>
      )}
      {troubled.length === 0 && <span class="muted">Nothing here is failing</span>}
    </div>
  );
}

/** Why the graph may show less than the user expects. */
export function Gaps({ scene }: { scene: Scene }) {
  const mayAdd = useRole('operator');
  const hasServers = [...scene.graph.nodes.values()].some(({ type }) => type === 'instance');
  return (
    <>
      {scene.missing.length > 0 && (
        <Note tone="warning">
          {scene.missing.map(({ source, cause }) => (
            <p key={source}>
              The source <strong>{source}</strong> is away: {cause}
            </p>
          ))}
        </Note>
      )}
      {scene.isWhole && !hasServers && (
        <p class="card">
          {mayAdd ? (
            <>
              There are no servers yet. <a href={linkTo('servers')}>Add or import some</a>, and they
              appear here with what they talk to.
            </>
          ) : (
            'Your profile allows no server yet. An admin can change that.'
          )}
        </p>
      )}
    </>
  );
}
