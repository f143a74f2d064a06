import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

function focusOutside(panel: HTMLElement | null): HTMLElement | undefined {
  const focused = document.activeElement;
  const isOutside = focused !== document.body && !panel?.contains(focused);
  return isOutside && focused instanceof HTMLElement ? focused : undefined;
}

/** It takes the focus for each new subject, and gives it back when it closes. */
export function Panel({ subject, children }: { subject: string; children: ComponentChildren }) {
  const panel = useRef<HTMLElement>(null);
  const opener = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    opener.current = focusOutside(panel.current) ?? opener.current;
    panel.current?.focus();
  }, [subject]);
  useLayoutEffect(() => {
    const element = panel.current;
    return () => {
      // The user may have moved on while the panel was closing.
      if (!focusOutside(element)) opener.current?.focus();
    };
  }, []);
  return (
    <aside class="graph-panel" ref={panel} tabIndex={-1}>
      {children}
    </aside>
  );
}
