import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { until } from './wait.js';

/** A running `fleetgate trace`, and then its file. */
export class Recording {
  static async start(box, { payloads = false, name = 'trace.jsonl' } = {}) {
    const file = box.path(name);
    const program = box.start(['trace', '--out', file, ...(payloads ? ['--payloads'] : [])]);
    await until('the recording begins', () => {
      assert.ok(!program.hasEnded, program.stderr);
      return program.stderr.includes('Recording to');
    });
    return Object.assign(new Recording(), { box, file, program });
  }

  get text() {
    return readFileSync(this.file, 'utf8');
  }

  get lines() {
    return this.text.split('\n').slice(0, -1);
  }

  async stop() {
    this.program.child.kill('SIGINT');
    await this.program.ended();
    assert.equal(this.program.status, 0, this.program.stderr);
  }

  /** Replays it, which must show no difference, and gives the report. */
  replay() {
    return this.box.json(['replay', this.file]);
  }

  /** Checks that it is complete, and that each step in it replays as recorded. */
  async assertReplays() {
    const { steps, gaps, ends_early: endsEarly } = await this.replay();
    assert.notEqual(steps, 0);
    assert.deepEqual(JSON.parse(this.lines.at(-1)), { end: { steps, gaps: 0 } });
    assert.deepEqual({ gaps, endsEarly }, { gaps: 0, endsEarly: false });
  }
}
