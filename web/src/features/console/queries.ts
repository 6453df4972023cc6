import { queryOptions } from "@tanstack/react-query";
import { api, call } from "@/api/client";
import { numberedPages, pagesById } from "@/api/paging";
import { every } from "@/api/refresh";
import type { OrderStatus, SoldOrder } from "@/api/types";

const LIVE_MS = 2000;
const LISTS_MS = 5000;
const DEMAND_MS = 10_000;
/** A statement reads every order of its sale. */
const STATEMENT_MS = 15_000;

export function offersQuery(id: number) {
  const pages = numberedPages(["offers", id], 20, (current) =>
    call(api.GET("/merchant/shops/{id}/sales", { params: { path: { id }, query: { current } } })),
  );
  return { ...pages, refetchInterval: every(LISTS_MS) };
}

/** Unlike a shopper's reading, it is never a CDN's copy, and finds a sale that is not listed. */
export function managedSaleQuery(id: number) {
  return queryOptions({
    queryKey: ["managed sale", id],
    queryFn: () => call(api.GET("/merchant/sales/{id}", { params: { path: { id } } })),
    refetchInterval: every(LIVE_MS),
  });
}

/** The same for a sale or a plain voucher. */
export function managedVoucherQuery(id: number) {
  return queryOptions({
    queryKey: ["managed voucher", id],
    queryFn: () => call(api.GET("/merchant/vouchers/{id}", { params: { path: { id } } })),
    refetchInterval: every(LIVE_MS),
  });
}

export function figuresQuery(id: number) {
  return queryOptions({
    queryKey: ["figures", id],
    queryFn: () => call(api.GET("/voucher/{id}/figures", { params: { path: { id } } })),
    refetchInterval: every(LIVE_MS),
  });
}

export function demandQuery(id: number) {
  return queryOptions({
    queryKey: ["demand", id],
    queryFn: () => call(api.GET("/voucher/{id}/demand", { params: { path: { id } } })),
    refetchInterval: every(DEMAND_MS),
  });
}

export function statementQuery(id: number) {
  return queryOptions({
    queryKey: ["statement", id],
    queryFn: () => call(api.GET("/voucher/{id}/statement", { params: { path: { id } } })),
    refetchInterval: every(STATEMENT_MS),
  });
}

export function ordersOfSaleQuery(id: number, status?: OrderStatus) {
  const pages = pagesById<SoldOrder>(["orders of sale", id, status], 50, (before) =>
    call(api.GET("/voucher/{id}/orders", { params: { path: { id }, query: { status, before } } })),
  );
  return { ...pages, refetchInterval: every(LISTS_MS) };
}

export function staffQuery(id: number) {
  return queryOptions({
    queryKey: ["staff", id],
    queryFn: () => call(api.GET("/merchant/shops/{id}/staff", { params: { path: { id } } })),
  });
}
