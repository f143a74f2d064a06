import { get, path, request, send, withQuery } from '../../api/client';
import type { Login, Server } from '../../api/types';
import { useAction } from '../../hooks/action';
import { useQuery } from '../../hooks/query';
import { useMe } from '../../shell/me';
import { Card } from '../../ui/layout';
import { FailureNote, LoginLink } from '../../ui/states';

/** Who is logged in to a server. Secrets are typed on the node's login page, and never pass here. */
export function Logins({ server }: { server: Server }) {
  const me = useMe();
  const address = path`/api/logins/${server.id}`;
  const all = useQuery(
    server.state,
    (signal) => get<{ logins: Login[] }>('/api/logins', {}, signal),
    { keepsPrevious: true },
  );
  const logins = all.data?.logins.filter((login) => login.server === server.id) ?? [];
  const logOut = useAction((principal: string) =>
    send('DELETE', withQuery(address, principal === me.principal ? {} : { principal })).finally(
      all.reload,
    ),
  );
  const isNeeded = server.state === 'login';
  if (!isNeeded && logins.length === 0) return null;
  return (
    <Card title="Logins">
      <FailureNote failure={logOut.failure} />
      {logins.map(({ principal, issuer, scopes, secrets }) => (
        <div key={principal} class="row spread">
          <p>
            <strong>{principal}</strong>{' '}
            <span class="muted">
              {[issuer, scopes.join(' '), secrets.join(', ')].filter(Boolean).join(' · ')}
            </span>
          </p>
          <button aria-label={`Log out ${principal}`} onClick={() => logOut.run(principal)}>
            Log out
          </button>
        </div>
      ))}
      {/* A link ends with its login, so the one that was offered goes when the state changes. */}
      <Invitation key={server.state} address={address} isNeeded={isNeeded} />
    </Card>
  );
}

function Invitation({ address, isNeeded }: { address: string; isNeeded: boolean }) {
  const link = useAction(() => request<{ url: string }>('POST', address));
  return (
    <>
      {isNeeded && (
        <p>This server needs your own account or key. Its tools appear once you have logged in.</p>
      )}
      <FailureNote failure={link.failure} />
      <div class="row wrap">
        {link.result ? (
          <>
            <LoginLink url={link.result.url} />
            <span class="muted">The link is yours alone, and lasts 10 minutes.</span>
          </>
        ) : (
          <button
            class={isNeeded ? 'primary' : ''}
            aria-busy={link.isBusy}
            onClick={() => link.run()}
          >
            {isNeeded ? 'Log in' : 'Log in again'}
          </button>
        )}
      </div>
    </>
  );
}
