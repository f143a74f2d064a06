import { readFileSync } from 'node:fs';

/** A new key, with a certificate from `issuer` or else one that is its own authority. */
export async function certificate(box, name, { subject, issuer } = {}) {
  const [keyFile, file] = [box.path(`${name}.key`), box.path(`${name}.pem`)];
  const args = ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];
  args.push('-subj', `/CN=${name}`, '-days', '2', '-keyout', keyFile, '-out', file);
  if (subject) args.push('-addext', `subjectAltName=${subject}`);
  if (issuer) args.push('-CA', issuer.file, '-CAkey', issuer.keyFile);
  await box.run(args, { command: 'openssl' });
  return { keyFile, file, tls: { key: readFileSync(keyFile), cert: readFileSync(file) } };
}
