import { queryOptions } from "@tanstack/react-query";
import { api, call } from "@/api/client";
import { numberedPages } from "@/api/paging";
import { refreshInterval } from "./phase";

export const salesQuery = {
  ...numberedPages(["sales"], 20, async (current) => {
    const { sales } = await call(api.GET("/sales", { params: { query: { current } } }));
    return sales;
  }),
  refetchInterval: 5000,
};

export function saleQuery(id: number) {
  return queryOptions({
    queryKey: ["sale", id],
    queryFn: () => call(api.GET("/sales/{id}", { params: { path: { id } } })),
    refetchInterval: ({ state }) =>
      state.data ? refreshInterval(state.data.sale, Date.parse(state.data.serverTime)) : false,
  });
}
