// Writes the four files that the program embeds into the directory that is given.

import { copyFile, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

if (process.argv.length !== 3) {
  console.error('usage: npm run build -- DIRECTORY');
  process.exit(2);
}
const here = fileURLToPath(new URL('.', import.meta.url));
const outdir = resolve(process.argv[2]);

/** The bundled packages do not mark their licences in a way that survives minifying. */
async function licenceComments() {
  const read = (path) => readFile(join(here, path), 'utf8');
  const { dependencies } = JSON.parse(await read('package.json'));
  const comments = Object.entries(dependencies).map(
    async ([name, version]) =>
      `/*! ${name} ${version}\n\n${await read(`node_modules/${name}/LICENSE`)}*/`,
  );
  return (await Promise.all(comments)).join('\n');
}

await build({
  absWorkingDir: here,
  entryPoints: [
    { in: 'src/main.tsx', out: 'app' },
    { in: 'src/styles/main.css', out: 'app' },
  ],
  outdir,
  bundle: true,
  minify: true,
  format: 'esm',
  // The first versions that have both light-dark() and JSON.rawJSON.
  target: ['chrome123', 'firefox135', 'safari18.4'],
  legalComments: 'eof',
  footer: { js: await licenceComments() },
  logLevel: 'warning',
});
for (const name of ['index.html', 'icon.svg']) {
  await copyFile(join(here, 'static', name), join(outdir, name));
}
