/**
 * What the person has to do with the sale on show. A whole crowd has this page open, so it is read once, with the
 * session, and after that the page notes its own changes.
 */

import { focusManager, useQuery, useQueryClient, type QueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { serverClock } from "@/api/clock";
import type { Standing } from "@/api/types";
import { saleOnShow, sessionQuery, useMe } from "@/features/account/session";
import { phaseOf } from "./phase";
import { saleQuery } from "./queries";

type Change = Pick<Standing, "id"> & Partial<Standing>;

/** All tabs are one person's, so they tell each other. */
const tabs = new BroadcastChannel("standing");

/** `undefined` for a visitor, and until it is known. */
export function useStanding(saleId: number): Standing | undefined {
  const standing = useMe()?.sale;
  return standing?.id === saleId ? standing : undefined;
}

export function noteStanding(client: QueryClient, change: Change): void {
  amend(client, change);
  tabs.postMessage(change);
}

function amend(client: QueryClient, change: Change): void {
  client.setQueryData(sessionQuery.queryKey, (me) =>
    me?.sale?.id === change.id ? { ...me, sale: { ...me.sale, ...change } } : undefined,
  );
}

/** For the sale's page, once. It reads the standing if the session was read on another page. */
export function useReadStanding(): void {
  const client = useQueryClient();
  const { data: me, dataUpdatedAt, refetch } = useQuery(sessionQuery);
  const isMissing = Boolean(me) && me?.sale?.id !== saleOnShow();
  useEffect(() => {
    if (isMissing) void refetch({ cancelRefetch: false });
  }, [isMissing, dataUpdatedAt, refetch]);
  useEffect(() => {
    tabs.onmessage = ({ data }: MessageEvent<Change>) => amend(client, data);
    return () => {
      tabs.onmessage = null;
      client.setQueryData(sessionQuery.queryKey, (me) => me && { ...me, sale: undefined });
    };
  }, [client]);
}

/**
 * Somebody may have won on another device. While the button can be pressed, it tells them so. Once it cannot, the
 * page asks one more time when they come back to it. Somebody in a draw or a line learns of it from their entry.
 */
export function useSecondLook(saleId: number, hasPressed: boolean): void {
  const client = useQueryClient();
  const isTold = useStanding(saleId)?.hasEntered || hasPressed;
  const hasLooked = useRef(false);
  useEffect(() => {
    if (isTold) return;
    return focusManager.subscribe((isFocused) => {
      const sale = client.getQueryData(saleQuery(saleId).queryKey)?.sale;
      const isGone = sale && ["soldOut", "ended"].includes(phaseOf(sale, serverClock.now()));
      if (!isFocused || !isGone || hasLooked.current) return;
      hasLooked.current = true;
      void client.invalidateQueries(sessionQuery);
    });
  }, [client, saleId, isTold]);
}
