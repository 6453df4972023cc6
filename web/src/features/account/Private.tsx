import { useQuery } from "@tanstack/react-query";
import type { ComponentType, ReactNode } from "react";
import { Redirect, Route } from "wouter";
import type { Viewer } from "@/api/types";
import { Loaded } from "@/ui/Loaded";
import { loginAddress, sessionQuery } from "./session";

/** A route that needs a login. */
export function Private({ path, component: Component }: { path: string; component: ComponentType<{ me: Viewer }> }) {
  return (
    <Route path={path}>
      <LoggedIn>{(me) => <Component me={me} />}</LoggedIn>
    </Route>
  );
}

export function LoggedIn({ children }: { children: (me: Viewer) => ReactNode }) {
  const session = useQuery(sessionQuery);
  return <Loaded query={session}>{(me) => (me ? children(me) : <Redirect href={loginAddress()} replace />)}</Loaded>;
}
