import { skipToken, useQuery, useQueryClient } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { api, call } from "@/api/client";
import { serverClock } from "@/api/clock";
import { ApiError, isRefusal } from "@/api/errors";
import { isPassing, retrying } from "@/api/retry";
import type { Order, Sale } from "@/api/types";
import { useSinglePress } from "@/api/useSinglePress";
import { awaitsPayment } from "@/features/orders/status";
import type { Attempt } from "./buttonState";
import { noteStanding, useSecondLook, useStanding } from "./standing";

const RETRIES = 6;
const WATCH_HOLD_MS = 5000;

interface Outcome {
  orderId: string;
  isNew: boolean;
}

interface Purchase {
  attempt: Attempt;
  /** Why the last press failed, in the server's words. */
  error: Error | null;
  buy: () => void;
}

/** Buying is safe to repeat: a buyer whose win was lost on the way back is told of the same order. */
export function usePurchase(sale: Sale): Purchase {
  const client = useQueryClient();
  const [refusedAt, setRefusedAt] = useState(0);
  const [mayHaveWon, setMayHaveWon] = useState(false);
  // Kept between tries: asking for it counts against the buyer's limit, and is refused once the sale has ended.
  const ticket = useRef<string>(undefined);

  async function tryOnce(): Promise<Outcome> {
    try {
      if (sale.needsTicket) ticket.current ??= await ticketFor(sale.id);
      return await reserve(sale.id, ticket.current);
    } catch (error) {
      if (isRefusal(error, "ticket_required")) ticket.current = undefined;
      // A throttle says nothing of an earlier try whose answer was lost.
      if (!isRefusal(error, "rate_limited")) setMayHaveWon(isPassing(error));
      throw error;
    }
  }

  const { status, data, error, failureReason, press } = useSinglePress({
    mutationFn: tryOnce,
    ...retrying(RETRIES),
    // The rush of a sale is no moment to ask for everything again.
    meta: { leavesPageAsItIs: true },
    onSuccess: ({ orderId }) => {
      setMayHaveWon(false);
      noteStanding(client, { id: sale.id, orderId });
    },
    onError: () => setRefusedAt(serverClock.now()),
  });

  function attempt(): Attempt {
    if (status === "success") return { step: "answered", ...data };
    if (status === "pending") return { step: "trying", setback: failureReason ? codeOf(failureReason) : undefined };
    if (status === "error" && mayHaveWon) return { step: "unanswered" };
    if (status === "error") return { step: "refused", code: codeOf(error), at: refusedAt };
    return { step: "none" };
  }

  return { attempt: attempt(), error, buy: press };
}

type OwnOrder = Pick<Order, "id" | "status">;

/** The buyer's order in a sale, also after a reload or on another device. Without one, nothing is asked. */
export function useOwnOrder(saleId: number, attempt: Attempt): OwnOrder | undefined {
  const held = useStanding(saleId)?.orderId;
  const answer = attempt.step === "answered" ? attempt : undefined;
  const id = answer?.orderId ?? held;
  useSecondLook(saleId, attempt.step !== "none");
  return useQuery<OwnOrder>({
    queryKey: ["own order", id],
    queryFn: id ? () => call(api.GET("/voucher-order/{id}", { params: { path: { id } } })) : skipToken,
    // A new win is left to the writer for a moment.
    initialData: answer?.isNew ? { id: answer.orderId, status: "reserved" } : undefined,
    staleTime: WATCH_HOLD_MS,
    refetchInterval: ({ state }) => awaitsPayment(state.data?.status ?? "reserved") && WATCH_HOLD_MS,
  }).data;
}

function ticketFor(id: number): Promise<string> {
  return call(api.POST("/voucher-order/seckill/{id}/ticket", { params: { path: { id } } }));
}

async function reserve(id: number, ticket?: string): Promise<Outcome> {
  const params = { path: { id }, query: { ticket } };
  try {
    const orderId = await call(api.POST("/voucher-order/seckill/{id}", { params }));
    return { orderId, isNew: true };
  } catch (error) {
    if (isRefusal(error, "already_ordered")) return { orderId: String(error.details.data), isNew: false };
    throw error;
  }
}

function codeOf(error: Error): ApiError["code"] {
  return error instanceof ApiError ? error.code : "unreachable";
}
