// The suite as the node's server. Each scenario runs with a client of either era in front of the
// node, so that the node cannot pass by relaying what a conforming client has written. No client
// has a part in the node's OAuth, so in those scenarios the eras take turns.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { eras } from '../e2e/support/clients.js';
import { fleetgate, Sandbox } from '../e2e/support/sandbox.js';
import { assertMet, countPassed, revisions, runSuite, scored } from './suite.js';

/** The checks that pass in each scenario. One that the client never reaches can pass with none. */
const checkCounts = {
  legacy: {
    initialize: 1,
    tools_call: 2,
    'elicitation-sep1034-client-defaults': 5,
    'sse-retry': 3,
  },
  modern: {
    tools_call: 2,
    'request-metadata': 7,
    'sep-2322-client-request-state': 6,
    'http-standard-headers': 10,
    'http-custom-headers': 18,
    'http-invalid-tool-headers': 12,
    'json-schema-ref-no-deref': 1,
  },
};

/** The same for OAuth, where a check counts once: the suite repeats some with every request. */
const loginCheckCounts = {
  legacy: {
    'auth/metadata-default': 15,
    'auth/metadata-var1': 15,
    'auth/metadata-var2': 15,
    'auth/metadata-var3': 15,
    'auth/basic-cimd': 10,
    'auth/scope-from-www-authenticate': 11,
    'auth/scope-from-scopes-supported': 11,
    'auth/scope-omitted-when-undefined': 11,
    'auth/scope-step-up': 12,
    'auth/scope-retry-limit': 10,
    'auth/token-endpoint-auth-basic': 16,
    'auth/token-endpoint-auth-post': 16,
    'auth/token-endpoint-auth-none': 16,
    'auth/pre-registration': 10,
  },
  modern: {
    'auth/metadata-default': 16,
    'auth/metadata-var1': 16,
    'auth/metadata-var2': 16,
    'auth/metadata-var3': 16,
    'auth/basic-cimd': 10,
    'auth/scope-from-www-authenticate': 12,
    'auth/scope-from-scopes-supported': 12,
    'auth/scope-omitted-when-undefined': 12,
    'auth/scope-step-up': 14,
    'auth/scope-retry-limit': 11,
    'auth/token-endpoint-auth-basic': 17,
    'auth/token-endpoint-auth-post': 17,
    'auth/token-endpoint-auth-none': 17,
    'auth/pre-registration': 10,
    'auth/resource-mismatch': 2,
    'auth/offline-access-scope': 13,
    'auth/offline-access-not-supported': 12,
    'auth/authorization-server-migration': 14,
    'auth/iss-supported': 12,
    'auth/iss-not-advertised': 12,
    'auth/iss-supported-missing': 8,
    'auth/iss-wrong-issuer': 8,
    'auth/iss-unexpected': 8,
    'auth/iss-normalized': 8,
    'auth/metadata-issuer-mismatch': 3,
  },
};

/** These belong to neither revision, and the suite skips them if it is given one. */
const unscoredLoginCheckCounts = {
  'auth/client-credentials-basic': 5,
  'auth/2025-03-26-oauth-metadata-backcompat': 9,
};

/** Asserts that the node passes a scenario under this driver, and gives the checks. */
async function pass(t, driver, scenario, revision) {
  const args = ['client', '--command', `exec node ${driver}`, '--scenario', scenario];
  if (revision) args.push('--spec-version', revision);
  const env = { FLEETGATE: fleetgate };
  const { status, output, checksOf } = await runSuite(new Sandbox(t), args, env);
  // In some scenarios the suite forgives a client that fails.
  assert.doesNotMatch(output, /Client exited with code/, output);
  assertMet(checksOf(scenario));
  assert.equal(status, 0, output);
  return checksOf(scenario);
}

function testLogins(counts, revision, firstTurn = 0) {
  // None of these has a short deadline.
  describe(`logins of ${revision ?? 'no revision'}`, { concurrency: 2 }, () => {
    for (const [index, [scenario, checkCount]] of Object.entries(counts).entries()) {
      const clientEra = eras[(firstTurn + index) % eras.length];
      test(`the node passes ${scenario} for a ${clientEra} client`, async (t) => {
        const checks = await pass(t, `login-client.js ${clientEra}`, scenario, revision);
        const passed = checks.filter(({ status }) => status === 'SUCCESS');
        assert.equal(new Set(passed.map(({ id }) => id)).size, checkCount);
      });
    }
  });
}

for (const era of eras) {
  const revision = revisions[era];

  test(`every scored ${revision} client scenario is run`, () => {
    const run = Object.keys({ ...checkCounts[era], ...loginCheckCounts[era] });
    assert.deepEqual(run.toSorted(), scored('client', era).toSorted());
  });

  for (const [scenario, checkCount] of Object.entries(checkCounts[era]))
    for (const clientEra of eras)
      test(`the node passes ${scenario} of ${revision} for a ${clientEra} client`, async (t) => {
        const checks = await pass(t, `client.js ${clientEra}`, scenario, revision);
        assert.equal(countPassed(checks), checkCount);
      });

  // A scenario of both revisions so meets a client of each era.
  testLogins(loginCheckCounts[era], revision, eras.indexOf(era));
}

testLogins(unscoredLoginCheckCounts);
