import { useState } from 'preact/hooks';
import { indented, isCompound, tryParse } from '../api/json';
import { counted } from './format';

/** Laying out megabytes of text would freeze the page, so the rest waits to be asked for. */
const shownAtFirst = 50_000;

/** Text as it is, or indented if it is a JSON object or array. */
export function TextBlock({ text }: { text: string }) {
  const [isWhole, setIsWhole] = useState(false);
  const value = tryParse(text);
  const all = isCompound(value) ? indented(value) : text;
  const shown = isWhole ? all : all.slice(0, shownAtFirst);
  return (
    <>
      <pre tabIndex={0}>{shown}</pre>
      {shown !== all && (
        <button type="button" class="quiet more" onClick={() => setIsWhole(true)}>
          Show all {counted(all.length, 'character')}
        </button>
      )}
    </>
  );
}

export function JsonBlock({ value }: { value: unknown }) {
  return <TextBlock text={JSON.stringify(value)} />;
}

/** The `detail` of an audit record for a definition. */
export function Diff({ text }: { text: string }) {
  return (
    <pre class="diff" tabIndex={0}>
      {text
        .trimEnd()
        .split('\n')
        .map((line, index) =>
          line.startsWith('-') ? <del key={index}>{line}</del> : <ins key={index}>{line}</ins>,
        )}
    </pre>
  );
}
