import { asText, isCompound, isObject, tryParse, type Json, type JsonObject } from '../../api/json';
import { JsonBlock } from '../../ui/code';
import { Table, useFirst } from '../../ui/layout';
import { Note } from '../../ui/states';
import { Content } from '../tools/Result';

const columnsMax = 5;
/** A value up to this long is set large, as a figure. */
const figureLengthMax = 12;

/** What a widget's fields lead into: the structured content, or else the text read as JSON. */
function dataIn(result: Json): Json | undefined {
  if (!isObject(result)) return undefined;
  const blocks = Array.isArray(result.content) ? result.content : [];
  const text = blocks
    .map((block) => isObject(block) && block.text)
    .find((one) => typeof one === 'string');
  return result.structuredContent ?? tryParse(text ?? '');
}

function valueAt(data: Json | undefined, field: string): Json | undefined {
  return field.split('.').reduce((at, step) => {
    if (Array.isArray(at)) return at[Number(step)];
    return isObject(at) && Object.hasOwn(at, step) ? at[step] : undefined;
  }, data);
}

export function Readings({ result, fields }: { result: Json; fields: string[] }) {
  const data = dataIn(result);
  if (isObject(result) && result.isError === true) {
    return (
      <>
        <Note tone="bad">The tool reported an error.</Note>
        <Content result={result} />
      </>
    );
  }
  if (data === undefined) return <Content result={result} />;
  const whole = isObject(data) ? Object.entries(data) : [['result', data] as const];
  const readings =
    fields.length > 0 ? fields.map((field) => [field, valueAt(data, field)] as const) : whole;
  return (
    <dl class="readings">
      {readings.map(([name, value]) => (
        <Reading key={name} name={name} value={value} />
      ))}
    </dl>
  );
}

function Reading({ name, value }: { name: string; value: Json | undefined }) {
  const isFigure =
    value !== undefined && !isCompound(value) && asText(value).length <= figureLengthMax;
  return (
    <div class={isFigure ? 'figure' : 'wide'}>
      <dt>{name}</dt>
      <dd>
        <Value name={name} value={value} />
      </dd>
    </div>
  );
}

function Value({ name, value }: { name: string; value: Json | undefined }) {
  if (value === undefined) return <span class="muted">Not in the result</span>;
  if (Array.isArray(value) && value.length === 0) return <span class="muted">None</span>;
  if (Array.isArray(value) && value.every(isObject)) return <Records name={name} records={value} />;
  return isCompound(value) ? <JsonBlock value={value} /> : <>{asText(value)}</>;
}

function Records({ name, records }: { name: string; records: JsonObject[] }) {
  const [shown, more] = useFirst(records, 10);
  const columns = [...new Set(shown.flatMap(Object.keys))]
    .filter((column) => !shown.some((record) => isCompound(record[column])))
    .slice(0, columnsMax);
  if (columns.length === 0) return <JsonBlock value={records} />;
  return (
    <>
      <Table label={name} columns={columns}>
        {shown.map((record, index) => (
          <tr key={index}>
            {columns.map((column) => (
              <td key={column}>{asText(record[column] ?? '')}</td>
            ))}
          </tr>
        ))}
      </Table>
      {more}
    </>
  );
}
