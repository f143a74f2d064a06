import { Store } from '../hooks/store';

type Theme = 'light' | 'dark';

const storageName = 'fleetgate-theme';
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = (): Theme => (prefersDark.matches ? 'dark' : 'light');

export const theme = new Store<Theme>('light');

function applyTheme(): void {
  const chosen = localStorage.getItem(storageName);
  const current = chosen === 'light' || chosen === 'dark' ? chosen : systemTheme();
  document.documentElement.style.colorScheme = current;
  theme.set(current);
}

/** Switching back to the system's theme also means following the system again. */
export function switchTheme(): void {
  const next = theme.value === 'dark' ? 'light' : 'dark';
  if (next === systemTheme()) localStorage.removeItem(storageName);
  else localStorage.setItem(storageName, next);
  applyTheme();
}

prefersDark.addEventListener('change', applyTheme);
applyTheme();
