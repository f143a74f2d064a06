import { useState } from 'preact/hooks';
import { path, request, withQuery } from '../../api/client';
import type { ImportReport } from '../../api/types';
import { useAction } from '../../hooks/action';
import { Dialog } from '../../ui/Dialog';
import { Checkbox, Form, TextField } from '../../ui/forms';
import { Table } from '../../ui/layout';
import { FailureNote, Note } from '../../ui/states';

export function ImportDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState('pasted.json');
  const [text, setText] = useState('');
  const [prunes, setPrunes] = useState(false);
  const reading = useAction(async (file?: File) => {
    if (!file) return;
    setText(await file.text());
    setName(file.name);
  });
  const upload = useAction(() => {
    const address = withQuery(path`/api/uploads/${name.trim()}`, prunes ? { prune: true } : {});
    return request<ImportReport>('POST', address, { body: text });
  });
  return (
    <Dialog title="Import servers" onClose={onClose}>
      {upload.result ? (
        <Report report={upload.result} onClose={onClose} />
      ) : (
        <Form onSubmit={upload.run}>
          <p class="muted">
            Choose or paste a fleet file, or the config of Claude, Cursor, VS Code, Windsurf,
            Gemini, Codex or Zed.
          </p>
          <input
            type="file"
            aria-label="File"
            onChange={({ currentTarget }) => reading.run(currentTarget.files?.[0])}
          />
          <TextField
            label="Config"
            required
            rows={9}
            placeholder='{"mcpServers": {…}}'
            hint="Variables in it are taken from the node's environment."
            value={text}
            onChange={setText}
          />
          <TextField
            label="Name"
            required
            hint="Importing under the same name later updates these servers."
            value={name}
            onChange={setName}
          />
          <Checkbox
            label="Remove servers that this config no longer has"
            value={prunes}
            onChange={setPrunes}
          />
          <FailureNote failure={upload.failure ?? reading.failure} />
          <div class="row end">
            <button class="primary" aria-busy={upload.isBusy}>
              Import
            </button>
          </div>
        </Form>
      )}
    </Dialog>
  );
}

function Report({ report, onClose }: { report: ImportReport; onClose: () => void }) {
  const rows = [
    ...[...report.servers, ...report.profiles, ...report.declared].map(({ id, action, error }) => ({
      name: id,
      outcome: error?.message ?? action,
      tone: error ? 'bad' : '',
    })),
    ...(report.skipped ?? []).map(({ name, cause }) => ({
      name,
      outcome: `skipped: ${cause}`,
      tone: 'warning',
    })),
  ];
  return (
    <>
      <Table label="What was imported" columns={['Name', 'Outcome']}>
        {rows.map(({ name, outcome, tone }, index) => (
          <tr key={index}>
            <th scope="row">{name}</th>
            <td class={`prose ${tone}`}>{outcome}</td>
          </tr>
        ))}
      </Table>
      {report.notices?.map((notice) => (
        <Note key={notice} tone="warning">
          {notice}
        </Note>
      ))}
      <div class="row end">
        <button class="primary" onClick={onClose}>
          Done
        </button>
      </div>
    </>
  );
}
