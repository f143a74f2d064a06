import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** It takes the focus for each new subject, and gives it back when it closes. */
export function Panel({ subject, children }: { subject: string; children: ComponentChildren }) {
  const panel = useRef<HTMLElement>(null);
  const opener = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const focused = document.activeElement;
    const isOutside = focused !== document.body && !panel.current?.contains(focused);
    if (isOutside && focused instanceof HTMLElement) opener.current = focused;
    panel.current?.focus();
  }, [subject]);
  useLayoutEffect(() => () => opener.current?.focus(), []);
  return (
    <aside class="graph-panel" ref={panel} tabIndex={-1}>
      {children}
    </aside>
  );
}
