// The offer on the legacy SDK, which asks its client by sending requests during the call.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  ClientRequestSchema,
  ErrorCode,
  LoggingLevelSchema,
  McpError,
  ResultSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { legacySessions } from '../../e2e/servers/legacy-sessions.js';
import { capabilities, capabilityFor, plainMethods, prompts, read, tools } from './offer.js';

const resourceNotFound = -32002;
const levels = LoggingLevelSchema.options;

function buildServer() {
  const server = new Server({ name: 'legacy-fixture', version: '1' }, { capabilities });
  let threshold = 'debug';

  function peerOf({ sendRequest, sendNotification: notify, _meta }) {
    const send = async ([key, request]) => [key, await sendRequest(request, ResultSchema)];
    const isDeclared = ([, request]) => capabilityFor(request) in server.getClientCapabilities();
    return {
      ask: async (requests) =>
        Object.fromEntries(await Promise.all(Object.entries(requests).map(send))),
      async askIfAble(requests) {
        const sent = await Promise.allSettled(
          Object.entries(requests).filter(isDeclared).map(send),
        );
        return Object.fromEntries(sent.map(({ value }) => value).filter(Boolean));
      },
      notify,
      async log(data) {
        if (levels.indexOf(threshold) <= levels.indexOf('info'))
          await notify({ method: 'notifications/message', params: { level: 'info', data } });
      },
      changed: (list) => server.notification({ method: `notifications/${list}/list_changed` }),
      progressToken: _meta?.progressToken,
    };
  }

  const runFrom =
    (entries) =>
    ({ params: { name, arguments: args = {} } }, context) => {
      if (!entries[name]) throw new McpError(ErrorCode.InvalidParams, `There is no ${name}`);
      return entries[name].run(args, peerOf(context));
    };

  const methods = {
    ...plainMethods,
    'tools/call': runFrom(tools),
    'prompts/get': runFrom(prompts),
    'resources/read': ({ params: { uri } }) =>
      read(uri) ?? Promise.reject(new McpError(resourceNotFound, 'Resource not found', { uri })),
    'resources/subscribe': () => ({}),
    'resources/unsubscribe': () => ({}),
    'logging/setLevel': ({ params }) => {
      threshold = params.level;
      return {};
    },
  };
  for (const schema of ClientRequestSchema.options) {
    const handler = methods[schema.shape.method.value];
    if (handler) server.setRequestHandler(schema, handler);
  }
  return server;
}

export function serveOverStdio() {
  return buildServer().connect(new StdioServerTransport());
}

/** A request handler for `node:http`. */
export function httpHandler() {
  return legacySessions(buildServer);
}
