import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { useAction } from '../hooks/action';
import { IconButton } from './Icon';
import { FailureNote } from './states';

interface Props {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. The browser keeps the focus inside, and gives it back. */
export function Dialog({ title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>('input, textarea, select')?.focus();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <div class="stack">
        <header class="row spread">
          <h2 id={titleId}>{title}</h2>
          <IconButton icon="close" label="Close" onClick={onClose} />
        </header>
        {children}
      </div>
    </dialog>
  );
}

export function RemovalDialog({
  remove,
  children,
  ...dialog
}: Props & { remove: () => Promise<void> }) {
  const removal = useAction(remove);
  return (
    <Dialog {...dialog}>
      <p>{children}</p>
      <FailureNote failure={removal.failure} />
      <div class="row end">
        <button onClick={dialog.onClose}>Cancel</button>
        <button class="danger" aria-busy={removal.isBusy} onClick={() => removal.run()}>
          Remove
        </button>
      </div>
    </Dialog>
  );
}
