import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type ApiMethod, ROLES, ROUTES } from "../protos/routes.ts";
import type { Identity } from "../protos/types.ts";

export const IdentityContext = createContext<Identity | undefined>(undefined);

export function useIdentity(): Identity | undefined {
  return useContext(IdentityContext);
}

/** Why this caller may not make the call, if so. */
export function useDenial(method: ApiMethod | undefined): string | undefined {
  const { role = "admin" } = useIdentity() ?? {};
  const needed = method ? ROUTES[method].role : "read";
  if (ROLES.indexOf(role) >= ROLES.indexOf(needed)) return undefined;
  return `This needs a key with the ${needed} role, and yours has the ${role} role.`;
}
