import { useState } from 'preact/hooks';
import { asText, isObject, type Json } from '../../api/json';
import type { Outcome } from '../../hooks/action';
import { JsonBlock, TextBlock } from '../../ui/code';
import { Switch } from '../../ui/forms';
import { Card } from '../../ui/layout';
import { FailureNote, Note } from '../../ui/states';

const views = ['Content', 'Raw'] as const;

/** What came of a call, a read or a prompt. */
export function Result({ outcome: { result, failure } }: { outcome: Outcome<Json> }) {
  const [view, setView] = useState<(typeof views)[number]>('Content');
  if (result === undefined) return <FailureNote failure={failure} />;
  return (
    <Card
      title="Result"
      actions={<Switch label="Show" choices={views} value={view} onChange={setView} />}
    >
      {isObject(result) && result.isError === true && (
        <Note tone="bad">The tool reported an error.</Note>
      )}
      {view === 'Raw' ? <JsonBlock value={result} /> : <Content result={result} />}
    </Card>
  );
}

export function Content({ result }: { result: Json }) {
  if (!isObject(result)) return <JsonBlock value={result} />;
  const blocks = result.content ?? result.contents ?? result.messages;
  if (!Array.isArray(blocks) || blocks.length === 0)
    return <JsonBlock value={result.structuredContent ?? result} />;
  return (
    <>
      {blocks.map((block, index) => (
        <Block key={index} block={block} />
      ))}
    </>
  );
}

/** A link stays text, and only the kinds of image that cannot hold markup are drawn. */
function Block({ block }: { block: Json }) {
  if (!isObject(block)) return <JsonBlock value={block} />;
  const { text, mimeType, role, content, resource } = block;
  const bytes = block.data ?? block.blob;
  if (typeof text === 'string') return <TextBlock text={text} />;
  if (isObject(resource)) return <Block block={resource} />;
  if (role && content) {
    return (
      <div>
        <h3>{asText(role)}</h3>
        <Block block={content} />
      </div>
    );
  }
  if (
    typeof bytes === 'string' &&
    typeof mimeType === 'string' &&
    /^image\/(png|jpeg|gif|webp)$/.test(mimeType)
  )
    return (
      <img
        class="result-image"
        alt="An image from the server"
        src={`data:${mimeType};base64,${bytes}`}
      />
    );
  return <JsonBlock value={block} />;
}
