import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, call } from "@/api/client";
import { isRefusal } from "@/api/errors";
import type { Viewer } from "@/api/types";
import { withQuery } from "@/lib/address";
import { interruptVisit } from "@/lib/drafts";
import { noteLoggedIn, noteLoggedOut } from "./person";

const FRESH_FOR_MS = 60_000;

/** The id of the sale whose page this is. */
export function saleOnShow(): number | undefined {
  return Number(/^\/sale\/(\d{1,15})\/?$/.exec(location.pathname)?.[1]) || undefined;
}

/** Who is logged in, or `null`. On a sale's page it also brings their standing in that sale, and is not refreshed. */
export const sessionQuery = queryOptions({
  queryKey: ["session"],
  staleTime: () => (saleOnShow() ? Infinity : FRESH_FOR_MS),
  refetchOnWindowFocus: () => !saleOnShow() && "always",
  queryFn: async () => {
    const params = { query: { sale: saleOnShow() } };
    const me = await call(api.GET("/user/viewer", { params })).catch(nullIfLoggedOut);
    if (me) await noteLoggedIn(me.id);
    else interruptVisit();
    return me;
  },
});

function nullIfLoggedOut(error: unknown): null {
  if (isRefusal(error, "unauthorized")) return null;
  throw error;
}

/** `null` for a visitor, and `undefined` until it is known. */
export function useMe(): Viewer | null | undefined {
  return useQuery(sessionQuery).data;
}

/** Whether the user is an admin, and the shops where they are staff. */
export function workplacesQuery(userId: number | undefined) {
  return queryOptions({
    queryKey: ["workplaces", userId],
    queryFn: () => call(api.GET("/merchant/me")),
    enabled: userId !== undefined,
    staleTime: FRESH_FOR_MS,
  });
}

export function useWorkplaces() {
  return useQuery(workplacesQuery(useMe()?.id));
}

/** The login page, which then leads back to this one. */
export function loginAddress(): string {
  return withQuery("/login", { next: location.pathname + location.search });
}

export async function logOut(): Promise<void> {
  await call(api.POST("/user/logout")).catch(nullIfLoggedOut);
  await noteLoggedOut();
}
