import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { theme } from '../../shell/theme';
import { IconButton } from '../../ui/Icon';
import { Status } from '../../ui/Status';
import { Drawing } from './drawing';
import { elementsOf } from './elements';
import type { Folded } from './fold';
import type { Scene } from './scene';

const zoomStep = 1.3;

interface Props {
  scene: Scene;
  folded: Folded;
  selected?: string;
  onTap: (id?: string) => void;
}

export function Canvas({ scene, folded, selected, onTap }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const drawing = useRef<Drawing>(null);
  const latestOnTap = useRef(onTap);
  latestOnTap.current = onTap;

  useLayoutEffect(() => {
    if (!container.current) return undefined;
    const created = new Drawing(container.current, (id) => latestOnTap.current(id));
    const unsubscribe = theme.subscribe(() => created.restyle());
    drawing.current = created;
    return () => {
      unsubscribe();
      created.destroy();
    };
  }, []);
  useLayoutEffect(
    () => drawing.current?.show(elementsOf(scene, folded, selected)),
    [scene, folded, selected],
  );
  useEffect(() => drawing.current?.fit(), [JSON.stringify(scene.question)]);

  const legend = scene.impact
    ? ['broken', 'degraded', 'unreachable']
    : ['healthy', 'degraded', 'down', 'unknown'];
  return (
    <>
      <div
        ref={container}
        class="canvas"
        role="img"
        aria-label="The graph. The list view has the same as text."
      />
      <footer class="row spread canvas-footer">
        <div class="row wrap legend">
          {legend.map((word) => (
            <Status key={word} word={word} />
          ))}
          <span class="weak-sample">low confidence</span>
        </div>
        <div class="row">
          <IconButton
            icon="minus"
            label="Zoom out"
            onClick={() => drawing.current?.zoomBy(1 / zoomStep)}
          />
          <IconButton
            icon="plus"
            label="Zoom in"
            onClick={() => drawing.current?.zoomBy(zoomStep)}
          />
          <IconButton icon="fit" label="Fit to the window" onClick={() => drawing.current?.fit()} />
        </div>
      </footer>
    </>
  );
}
