import { useState } from 'preact/hooks';
import { get, request } from '../api/client';
import { keepKey } from '../api/key';
import type { Failure } from '../api/types';
import { useAction } from '../hooks/action';
import { useQuery } from '../hooks/query';
import { Form, TextField } from '../ui/forms';
import { FailureNote } from '../ui/states';

export async function signIn(body: { link: string } | { token: string }): Promise<void> {
  keepKey((await request<{ key: string }>('POST', '/sign-in', { body })).key);
}

export function SignInPage({ linkFailure }: { linkFailure?: Failure }) {
  const [token, setToken] = useState('');
  const byToken = useAction(() => signIn({ token: token.trim() }));
  const ways = useQuery('ways', (signal) =>
    get<{ provider: string | null }>('/sign-in', {}, signal),
  );
  const provider = ways.data?.provider;
  return (
    <main class="sign-in">
      <div class="card stack">
        <img src="/icon.svg" alt="" width={44} height={44} />
        <h1>Sign in to Fleetgate</h1>
        <FailureNote failure={byToken.failure ?? linkFailure} />
        {provider && (
          <a class="button primary" href="/sign-in/provider">
            Continue with {new URL(provider).host}
          </a>
        )}
        <Form onSubmit={byToken.run}>
          <TextField label="Token" type="password" required value={token} onChange={setToken} />
          <button class={provider ? '' : 'primary'} aria-busy={byToken.isBusy}>
            Sign in
          </button>
        </Form>
        <p class="muted">
          On the node's own machine, <code>fleetgate dashboard</code> signs you in with a link.
        </p>
      </div>
    </main>
  );
}
