import { useEffect } from 'preact/hooks';
import { get } from '../api/client';
import { signInKey } from '../api/key';
import type { Me } from '../api/types';
import { useAction } from '../hooks/action';
import { useQuery } from '../hooks/query';
import { useStore } from '../hooks/store';
import { Loaded, Loading } from '../ui/states';
import { Frame } from './Frame';
import { MeContext } from './me';
import { Outage } from './Outage';
import { replaceWith, useRoute } from './route';
import { signIn, SignInPage } from './SignInPage';

export function App() {
  const key = useStore(signInKey);
  const byLink = useSignInLink();
  return (
    <>
      <Outage />
      {byLink.isBusy ? (
        <Loading />
      ) : key === null ? (
        <SignInPage linkFailure={byLink.failure} />
      ) : (
        <SignedIn key={key} />
      )}
    </>
  );
}

/** Redeems the code of `#link=CODE`, having first taken it out of the address and the history. */
function useSignInLink() {
  // A link may also be pasted into a tab that is already open.
  useRoute();
  const link = new URLSearchParams(location.hash.slice(1)).get('link');
  const { run, isBusy, failure } = useAction(signIn);
  useEffect(() => {
    if (link === null) return;
    replaceWith('#/');
    run({ link });
  }, [link]);
  return { isBusy: isBusy || link !== null, failure };
}

function SignedIn() {
  // A role can change, and a sign-in end, while a page makes no request of its own.
  const me = useQuery('me', (signal) => get<Me>('/api/me', {}, signal), { everyMs: 10_000 });
  return (
    <Loaded query={me}>
      {(data) => (
        <MeContext.Provider value={data}>
          <Frame />
        </MeContext.Provider>
      )}
    </Loaded>
  );
}
