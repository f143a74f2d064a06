// Usage: node login-client.js legacy|modern URL
// The client that the suite tests in its `auth/` scenarios: a node whose only server is the
// scenario's, and a user who asks it for links and opens them. All of the OAuth is the node's.
import assert from 'node:assert/strict';
import process from 'node:process';
import { connect, failureOf } from '../e2e/support/clients.js';
import { visit } from './browser.js';
import { inSandbox } from './driver.js';

const [era, url] = process.argv.slice(2);
const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context } = process.env;
const { client_id, client_secret } = JSON.parse(context ?? '{}');

/** The suite expects a client's metadata document under this origin, and does not fetch it. */
const publicUrl = 'https://conformance-test.local';
const loginTool = 'scenario__login';
const serverTool = 'scenario__test-tool';

let node;
let client;

const open = (address) => visit(address, { [publicUrl]: node.origin });

async function askForLink() {
  assert.deepEqual(await client.toolNames(), [loginTool], JSON.stringify(await node.fleet()));
  const text = await client.text(loginTool);
  return text.match(/https?:\/\/\S+/)?.[0] ?? assert.fail(text);
}

async function logIn(link) {
  const { status, text } = await open(link);
  assert.equal(status, 200, text);
  return text;
}

async function useServer() {
  assert.deepEqual(await client.toolNames(), [serverTool]);
  assert.equal(await client.text(serverTool), 'test');
}

async function logInAndUseServer() {
  assert.match(await logIn(await askForLink()), /You can close this page/);
  await useServer();
}

async function assertNoLogin() {
  assert.deepEqual((await node.http('GET', '/api/logins')).json.logins, []);
}

async function expectRefusedMetadata(cause) {
  const { state, error } = await node.server('scenario');
  assert.equal(state, 'failed');
  assert.match(error.message, cause);
  const { json } = await node.http('POST', '/api/logins/scenario');
  assert.equal(json.url, undefined);
  assert.match(JSON.stringify(json), cause);
  await assertNoLogin();
}

async function expectRefusedAnswer() {
  const { status, text } = await open(await askForLink());
  assert.equal(status, 400, text);
  assert.match(text, /the answer is not from the provider that was asked/);
  await assertNoLogin();
}

/** The node's `args`, the entry's `oauth` and the user's `act`, where a plain login will not do. */
const scenarios = {
  'auth/basic-cimd': {
    args: ['--public-url', publicUrl],
    async act() {
      const address = `${publicUrl}/client-metadata.json`;
      const document = JSON.parse((await open(address)).text);
      assert.equal(document.client_id, address);
      assert.deepEqual(document.redirect_uris, [`${publicUrl}/oauth/callback`]);
      await logInAndUseServer();
    },
  },
  'auth/pre-registration': { oauth: { client_id, client_secret } },
  'auth/client-credentials-basic': {
    oauth: { client_id, client_secret, grant: 'client_credentials' },
    act: useServer,
  },
  'auth/scope-step-up': {
    async act() {
      assert.match(await logIn(await askForLink()), /You can close this page/);
      const { code, login_url } = failureOf(await client.call(serverTool));
      assert.equal(code, 'authorization-required');
      await logIn(login_url);
      await useServer();
    },
  },
  'auth/scope-retry-limit': {
    async act() {
      const page = await logIn(await askForLink());
      assert.match(page, /does not allow this, though the login asked for \S+mcp:admin/);
    },
  },
  'auth/authorization-server-migration': {
    async act() {
      // The server changes its provider as soon as it has taken the first token.
      assert.match(await logIn(await askForLink()), /could not be listed: scenario needs a login/);
      await logInAndUseServer();
    },
  },
  'auth/resource-mismatch': {
    act: () => expectRefusedMetadata(/its metadata is that of another \W+resource/),
  },
  'auth/metadata-issuer-mismatch': {
    act: () => expectRefusedMetadata(/the metadata of \S+ is that of another issuer/),
  },
  'auth/iss-supported-missing': { act: expectRefusedAnswer },
  'auth/iss-wrong-issuer': { act: expectRefusedAnswer },
  'auth/iss-unexpected': { act: expectRefusedAnswer },
  'auth/iss-normalized': { act: expectRefusedAnswer },
};

await inSandbox(async (box) => {
  const { args, oauth, act = logInAndUseServer } = scenarios[scenario] ?? {};
  node = await box.serve({ scenario: { url, oauth } }, { args });
  client = await connect(box, { era });
  await act();
});
