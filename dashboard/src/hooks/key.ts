import { useLayoutEffect } from 'preact/hooks';

/** A shortcut of the whole page. It yields to a field that is being typed in, and to a dialog. */
export function useKey(key: string, act: () => void): void {
  useLayoutEffect(() => {
    function listen(event: KeyboardEvent) {
      const isTaken = document.activeElement?.closest('input, textarea, select, dialog');
      if (event.key !== key || event.ctrlKey || event.metaKey || isTaken) return;
      event.preventDefault();
      act();
    }
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  });
}
