import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Me, Role } from '../api/types';

const roles: Role[] = ['none', 'viewer', 'operator', 'admin'];

export const MeContext = createContext<Me>({ principal: '', role: 'none', version: '' });

export const useMe = () => useContext(MeContext);

export const hasRole = (me: Me, needed: Role) => roles.indexOf(me.role) >= roles.indexOf(needed);

/** Only decides what is offered. The node checks each request for itself. */
export const useRole = (needed: Role) => hasRole(useMe(), needed);
