import assert from 'node:assert/strict';
import { once } from 'node:events';
import { text as readText } from 'node:stream/consumers';
import { test } from 'node:test';
import { Issuer, nowInSeconds } from './support/issuer.js';
import { greeting } from './support/node.js';
import { Sandbox } from './support/sandbox.js';
import { Scripted } from './support/servers.js';
import { modernRequest, serveTeam, Session, tokenFor } from './support/team.js';
import { until } from './support/wait.js';

/** Each may do all that those before it may. */
const roles = ['none', 'viewer', 'operator', 'admin', 'owner'];

/**
 * Each route, the role that it needs, and the status that a caller with that role gets. `name`
 * stands for `*`. Most changes aim at nothing, so that every role meets the same node.
 */
const routes = [
  ['GET /api/routes', 'viewer', 200],
  ['GET /api/servers', 'viewer', 200],
  ['GET /api/tools', 'viewer', 200],
  ['POST /api/tools/*', 'viewer', 200, { name: 'a__echo', body: { text: 'ahoy' } }],
  ['GET /api/resources', 'viewer', 200],
  ['GET /api/templates', 'viewer', 200],
  ['GET /api/prompts', 'viewer', 200],
  ['POST /api/prompts/*', 'viewer', 200, { name: 'a__plan' }],
  ['GET /api/widgets', 'viewer', 200],
  ['POST /api/widgets/*', 'viewer', 404],
  ['GET /api/stats', 'viewer', 200],
  ['GET /metrics', 'viewer', 200],
  ['GET /api/me', 'none', 200],
  ['POST /api/sign-in', 'owner', 200],
  ['DELETE /api/sign-in', 'none', 200],
  ['GET /graph', 'viewer', 200],
  ['GET /graph/path', 'viewer', 400],
  ['GET /graph/diff', 'viewer', 400],
  ['GET /graph/stream', 'viewer', 200],
  ['GET /graph/nodes/*/neighbors', 'viewer', 200, { name: 'instance:a' }],
  ['GET /graph/nodes/*/blast-radius', 'viewer', 200, { name: 'instance:a' }],
  ['POST /api/servers', 'operator', 400, { body: { name: 'b', entry: {} } }],
  ['GET /api/servers/*/log', 'operator', 200, { name: 'a' }],
  ['POST /api/servers/*/restart', 'operator', 404],
  ['POST /api/servers/*/examine', 'admin', 404],
  ['POST /api/refresh', 'operator', 404, { body: { servers: ['missing'] } }],
  ['PUT /api/registrations/*', 'none', 400, { body: {} }],
  ['DELETE /api/registrations/*', 'none', 404],
  ['GET /api/logins', 'none', 200],
  ['POST /api/logins/*', 'none', 400, { name: 'a' }],
  ['GET /api/logins/*', 'none', 404, { name: 'a' }],
  ['PUT /api/logins/*', 'none', 400, { name: 'a', body: { secrets: { KEY: 'value' } } }],
  ['DELETE /api/logins/*', 'none', 404, { name: 'a' }],
  ['DELETE /api/servers/*', 'admin', 404],
  ['POST /api/servers/*/approve', 'admin', 404],
  ['POST /api/import', 'admin', 200, { body: { source: 'inventory' } }],
  ['POST /api/uploads/*', 'admin', 400, { body: {} }],
  ['PUT /api/widgets/*', 'admin', 400, { body: {} }],
  ['DELETE /api/widgets/*', 'admin', 404],
  ['GET /api/store', 'admin', 200],
  ['GET /api/export', 'admin', 200],
  ['GET /api/backup', 'admin', 200],
  ['GET /api/actors', 'admin', 200],
  ['GET /api/actors/*', 'admin', 404],
  ['GET /api/audit', 'admin', 200],
  ['GET /api/profiles', 'admin', 200],
  ['GET /api/tokens', 'admin', 200],
  ['POST /api/tokens', 'admin', 409, { body: { name: 'viewer' } }],
  ['DELETE /api/tokens/*', 'admin', 404],
  ['PUT /graph/regions/*', 'admin', 400, { body: { services: [] } }],
  ['DELETE /graph/regions/*', 'admin', 404],
  ['POST /api/restore', 'owner', 400],
  ['POST /api/trace', 'owner', 200],
  ['POST /api/attach', 'owner', 101],
  ['POST /api/stop', 'admin', 202, { isFinal: true }],
];

/** Those for browsers and providers, which answer all callers alike. */
const openRoutes = [
  ['GET /', 200],
  ['GET /sign-in', 200],
  ['POST /sign-in', 401],
  ['GET /sign-in/provider', 404],
  ['GET /sign-in/callback?state=unknown&code=any', 404],
  ['GET /healthz', 200],
  ['GET /readyz', 200],
  ['GET /.well-known/oauth-protected-resource/mcp', 200],
  ['GET /client-metadata.json', 200],
  ['POST /client-metadata.json', 405],
  ['GET /login/unknown', 404],
  ['POST /login/unknown', 404],
  ['DELETE /login/unknown', 405],
  ['GET /oauth/callback?state=unknown&code=any', 404],
  ['POST /oauth/callback', 405],
];

const [uri, taskId] = ['scripted://map', 'unknown'];
const completion = {
  ref: { type: 'ref/prompt', name: 'a__plan' },
  argument: { name: 'x', value: '' },
};

/** Each method, its parameters, and its era if it has only one. */
const methods = [
  ['initialize', JSON.parse(`{${greeting}}`), 'legacy'],
  ['ping', {}, 'legacy'],
  ['logging/setLevel', { level: 'info' }, 'legacy'],
  ['resources/subscribe', { uri }, 'legacy'],
  ['resources/unsubscribe', { uri }, 'legacy'],
  ['tasks/list', {}, 'legacy'],
  ['tasks/result', { taskId }, 'legacy'],
  ['server/discover', {}, 'modern'],
  ['subscriptions/listen', { notifications: { toolsListChanged: true } }, 'modern'],
  ['tasks/update', { taskId }, 'modern'],
  ['tools/list', {}],
  ['prompts/list', {}],
  ['resources/list', {}],
  ['resources/templates/list', {}],
  ['tools/call', { name: 'a__echo', arguments: { text: 'ahoy' } }],
  ['prompts/get', { name: 'a__plan' }],
  ['resources/read', { uri }],
  ['completion/complete', completion],
  ['tasks/get', { taskId }],
  ['tasks/cancel', { taskId }],
];

async function serveRoles(t) {
  const box = new Sandbox(t);
  const issuer = await new Issuer().start(box);
  const a = new Scripted(box, 'a', { obliging: true, prompts: ['plan'], resources: ['map'] });
  const profiled = roles.slice(0, -1);
  const node = await serveTeam(box, {
    servers: { a: { ...a.entry, unconfined: true } },
    profiles: Object.fromEntries(profiled.map((role) => [role, { role, groups: [role] }])),
    args: issuer.args,
  });
  const expired = await tokenFor(node, 'expired', { profile: 'admin', expires_in: '1s' });
  const callers = [];
  for (const role of profiled)
    callers.push(
      { who: `the token ${role}`, role, token: await tokenFor(node, role) },
      { who: `a JWT of ${role}`, role, token: issuer.token({ sub: role, groups: [role] }) },
    );
  callers.push({ who: 'the owner', role: 'owner', token: node.token });
  const hasExpired = async () => (await node.mcp('tools/list', { token: expired })).status === 401;
  await until('the token expires', hasExpired);
  const admins = (changes) => issuer.token({ groups: ['admin'], ...changes });
  const strangers = [
    { who: 'no token', token: null, status: 401 },
    { who: 'an expired token', token: expired, status: 401 },
    { who: 'an expired JWT', token: admins({ exp: nowInSeconds() - 1 }), status: 401 },
    { who: 'a JWT for another audience', token: admins({ aud: 'elsewhere' }), status: 401 },
    { who: 'a JWT with no profile', token: admins({ groups: [] }), status: 403 },
  ];
  return { box, node, a, callers, strangers };
}

/** The status of an answer, and its text unless it is one that never ends. */
async function attempt(node, method, path, options) {
  const outgoing = node.send(method, path, options).on('error', () => {});
  const [response] = await Promise.race([once(outgoing, 'response'), once(outgoing, 'upgrade')]);
  const isWhole = 'content-length' in response.headers;
  const text = isWhole ? await readText(response) : '';
  response.socket?.destroy();
  return { status: response.statusCode, text };
}

test('the table here has each route that the node names, with the role that it needs', async (t) => {
  const node = await new Sandbox(t).listen();
  const named = (await node.http('GET', '/api/routes')).json.routes;
  assert.deepEqual(
    named.map(({ method, path, needs }) => `${method} ${path} ${needs}`).sort(),
    routes.map(([route, needs]) => `${route} ${needs}`).sort(),
  );
});

test('each route serves the roles that it is for, and refuses all others', async (t) => {
  const { node, callers, strangers } = await serveRoles(t);
  for (const [route, needs, served, { name = 'missing', body, isFinal } = {}] of routes) {
    const [method, path] = route.replace('*', name).split(' ');
    const statusOf = (role) => (roles.indexOf(role) < roles.indexOf(needs) ? 403 : served);
    for (const { who, token, role, status = statusOf(role) } of [...strangers, ...callers]) {
      const answer = await attempt(node, method, path, { token, body });
      assert.equal(answer.status, status, `${route} with ${who}: ${answer.text}`);
      if (isFinal && status === served) break;
    }
  }
  assert.equal((await node.program.ended()).status, 0);
});

test('only an admin names a directory, and only the open routes need no token', async (t) => {
  const { box, node, callers, strangers } = await serveRoles(t);
  for (const { who, role, token } of callers) {
    const { status } = await node.http('GET', `/api/tools?directory=${box.home}`, { token });
    assert.equal(status, ['admin', 'owner'].includes(role) ? 200 : 403, who);
  }
  for (const { who, token } of [...strangers, ...callers])
    for (const [route, status] of openRoutes) {
      const answer = await node.http(...route.split(' '), { token });
      assert.equal(answer.status, status, `${route} with ${who}`);
    }
  for (const { who, token, status } of strangers)
    assert.equal((await node.http('GET', '/api/nothing', { token })).status, status, who);
});

/** The requests of each era for each method, in this session if it needs one. */
function* requestsIn({ headers }) {
  for (const [method, params, era] of methods) {
    const body = { jsonrpc: '2.0', id: 1, method, params };
    if (era !== 'modern') yield [method, { body, headers: method === 'initialize' ? {} : headers }];
    if (era !== 'legacy') yield [method, modernRequest(method, params)];
  }
}

test("no MCP method serves a stranger, not even in the owner's session", async (t) => {
  const { node, a, strangers } = await serveRoles(t);
  const session = await Session.open(node);
  const seenBefore = a.journal;
  for (const { who, token, status } of strangers) {
    for (const [method, request] of requestsIn(session)) {
      const answer = await attempt(node, 'POST', '/mcp', { token, ...request });
      assert.equal(answer.status, status, `${method} with ${who}`);
    }
    for (const method of ['GET', 'DELETE']) {
      const answer = await attempt(node, method, '/mcp', { token, headers: session.headers });
      assert.equal(answer.status, status, `${method} with ${who}`);
    }
  }
  assert.deepEqual(a.journal, seenBefore);
  assert.deepEqual(await session.result('ping'), {});
});

test('each MCP method serves every role', async (t) => {
  const { node, callers } = await serveRoles(t);
  for (const { who, token } of callers)
    for (const [method, request] of requestsIn(await Session.open(node, token))) {
      const what = `${method} with ${who}`;
      if (method === 'subscriptions/listen') {
        assert.equal(
          (await attempt(node, 'POST', '/mcp', { token, ...request })).status,
          200,
          what,
        );
        continue;
      }
      const { json, text } = await node.http('POST', '/mcp', { token, ...request });
      if (JSON.stringify(request.body).includes(taskId)) assert.match(text, /Unknown task/, what);
      else assert.ok(json.result && !json.result.isError, `${what}: ${text}`);
    }
});
