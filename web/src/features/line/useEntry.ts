import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, call } from "@/api/client";
import { serverClock } from "@/api/clock";
import type { Entry, Sale } from "@/api/types";
import { noteStanding, useStanding } from "@/features/sales/standing";
import { isDue, onJoining, spreadOf, type Reading } from "./pace";

const PATH = "/sales/{id}/entry";
const FRESH_FOR_MS = 30_000;
const MIN_DELAY_MS = 500;
const AFTER_FAILURE_MS = 30_000;

/** Carries the id of a sale that another tab has entered or left. */
const tabs = new BroadcastChannel("entry");

const keyOf = (saleId: number) => ["entry", saleId];

interface OwnEntry {
  entry?: Entry;
  isReading: boolean;
  read: () => void;
  /** Safe to repeat. */
  enter: () => Promise<void>;
}

/** Reads my entry, and keeps it up to date. Somebody who has never entered asks nothing. */
export function useEntry(sale: Sale, now: number): OwnEntry {
  const client = useQueryClient();
  const [{ watchedSince, share }] = useState(() => ({ watchedSince: serverClock.now(), share: Math.random() }));
  const hasEntered = useStanding(sale.id)?.hasEntered === true;
  const [queryKey, params] = [keyOf(sale.id), { path: { id: sale.id } }];
  const readingOf = (entry?: Entry | null): Reading => ({
    entry: entry ?? undefined,
    figures: sale,
    at: serverClock.now(),
  });

  const { data, isFetching, refetch } = useQuery({
    queryKey,
    queryFn: async () => readingOf(await call(api.GET(PATH, { params }))),
    // The standing may have been read just before the person entered.
    enabled: ({ state }) => hasEntered || state.data !== undefined,
    staleTime: FRESH_FOR_MS,
    refetchOnWindowFocus: false,
    refetchInterval: ({ state: { data, error } }) => {
      if (!data) return AFTER_FAILURE_MS;
      if (!isDue(data, sale, now, watchedSince)) return false;
      return (error ? AFTER_FAILURE_MS : MIN_DELAY_MS) + share * spreadOf(data, sale);
    },
  });

  useEffect(() => {
    tabs.onmessage = ({ data: id }: MessageEvent<number>) => void client.invalidateQueries({ queryKey: keyOf(id) });
  }, [client]);

  async function enter() {
    const entry = await call(api.PUT(PATH, { params }));
    // A reading that is on its way may be from before.
    await client.cancelQueries({ queryKey });
    client.setQueryData(queryKey, onJoining(readingOf(entry)));
    noteStanding(client, { id: sale.id, hasEntered: true });
    tabs.postMessage(sale.id);
  }

  return { entry: data?.entry, isReading: isFetching, read: () => void refetch(), enter };
}

/** What `useEntry` has read, for another part of the same page. */
export function useKnownEntry(saleId: number): Entry | undefined {
  return useQuery<Reading>({ queryKey: keyOf(saleId), enabled: false }).data?.entry;
}

export async function leave(saleId: number): Promise<void> {
  await call(api.DELETE(PATH, { params: { path: { id: saleId } } }));
  tabs.postMessage(saleId);
}
