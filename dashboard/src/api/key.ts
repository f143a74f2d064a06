import { Store } from '../hooks/store';

const storageName = 'fleetgate-key';

/** The half of a sign-in that the page keeps. The other half is a cookie that it cannot read. */
export const signInKey = new Store(localStorage.getItem(storageName));

export function keepKey(key: string | null): void {
  if (key === null) localStorage.removeItem(storageName);
  else localStorage.setItem(storageName, key);
  signInKey.set(key);
}

// All tabs share the cookie, so they must share the key too.
addEventListener('storage', () => signInKey.set(localStorage.getItem(storageName)));
