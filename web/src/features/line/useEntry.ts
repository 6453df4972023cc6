import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { api, call } from "@/api/client";
import { serverClock } from "@/api/clock";
import type { Entry, Sale } from "@/api/types";
import { useMe } from "@/features/account/session";
import { hasLine } from "./linePhase";
import { isDue, spreadOf, type Reading } from "./pace";

const PATH = "/sales/{id}/entry";
const FRESH_FOR_MS = 10_000;
const MIN_DELAY_MS = 500;
const AFTER_FAILURE_MS = 30_000;

const keyOf = (saleId: number) => ["entry", saleId];

interface OwnEntry {
  entry?: Entry;
  isReading: boolean;
  read: () => void;
  /** Safe to repeat. */
  enter: () => Promise<void>;
}

/** Reads my entry, and keeps it up to date. */
export function useEntry(sale: Sale, now: number): OwnEntry {
  const client = useQueryClient();
  const [{ watchedSince, share }] = useState(() => ({ watchedSince: serverClock.now(), share: Math.random() }));
  const [queryKey, params] = [keyOf(sale.id), { path: { id: sale.id } }];
  const readingOf = (entry?: Entry | null): Reading => ({
    entry: entry ?? undefined,
    figures: sale,
    at: serverClock.now(),
  });

  const { data, isFetching, refetch } = useQuery({
    queryKey,
    queryFn: async () => readingOf(await call(api.GET(PATH, { params }))),
    enabled: Boolean(useMe()) && hasLine(sale),
    // So the crowd that has come for the start asks nothing.
    initialData: hasNoEntries(sale) ? readingOf : undefined,
    staleTime: FRESH_FOR_MS,
    refetchOnWindowFocus: true,
    refetchInterval: ({ state: { data, error } }) => {
      if (!data || !isDue(data, sale, now, watchedSince)) return false;
      return (error ? AFTER_FAILURE_MS : MIN_DELAY_MS) + share * spreadOf(data, sale);
    },
  });

  async function enter() {
    const entry = await call(api.PUT(PATH, { params }));
    // A reading that is on its way may be from before.
    await client.cancelQueries({ queryKey });
    client.setQueryData(queryKey, readingOf(entry));
  }

  return { entry: data?.entry, isReading: isFetching, read: () => void refetch(), enter };
}

/** What `useEntry` has read, for another part of the same page. */
export function useKnownEntry(saleId: number): Entry | undefined {
  return useQuery<Reading>({ queryKey: keyOf(saleId), enabled: false }).data?.entry;
}

export function leave(saleId: number): Promise<unknown> {
  return call(api.DELETE(PATH, { params: { path: { id: saleId } } }));
}

/** Nobody waits while a race has units on sale. */
function hasNoEntries({ state, waitingList, stock }: Sale): boolean {
  return state === "coming" || (waitingList && state !== "ended" && stock > 0);
}
