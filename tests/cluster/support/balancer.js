import assert from 'node:assert/strict';
import { Node } from '../../e2e/support/node.js';
import { until } from '../../e2e/support/wait.js';

/** The header with which a request takes this member, and not the next in turn. */
export const via = ({ name }) => ({ 'x-via': name });

function configuration(port, members) {
  const servers = (some) => some.map(({ address }) => `server ${address};`).join(' ');
  // Only root may create the default folders.
  const folders = ['client_body', 'fastcgi', 'proxy', 'scgi', 'uwsgi'];
  return `
    daemon off;
    master_process off;
    pid nginx.pid;
    events {}
    http {
      access_log off;
      ${folders.map((kind) => `${kind}_temp_path temporary;`).join(' ')}
      upstream to_ { ${servers(members)} }
      ${members.map((one) => `upstream to_${one.name} { ${servers([one])} }`).join(' ')}
      server {
        listen 127.0.0.1:${port};
        client_max_body_size 0;
        add_header X-Served-By $upstream_addr always;
        location / {
          proxy_pass http://to_$http_x_via;
          proxy_http_version 1.1;
          proxy_set_header Host $http_host;
          proxy_buffering off;
        }
      }
    }`;
}

/** Runs round-robin nginx as the node of `box`, whose token is that of the first member's owner. */
export async function balance(box, port, members) {
  const file = box.write('nginx.conf', configuration(port, members));
  const program = box.start(['-p', box.root, '-c', file, '-e', 'stderr'], { command: 'nginx' });
  box.node = new Node(program, `http://127.0.0.1:${port}`, members[0].data);
  await until('nginx answers', () => {
    assert.ok(!program.hasEnded, program.stderr);
    return box.node.http('GET', '/healthz').catch(() => undefined);
  });
  return box;
}
