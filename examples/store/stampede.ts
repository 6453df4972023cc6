/** A client of Stampede. `npm run api` generates its types from the OpenAPI document. */

import { setTimeout } from "node:timers/promises";
import createClient, { type Client } from "openapi-fetch";
import type { components, paths } from "./schema.js";

export type Schemas = components["schemas"];
export type Stampede = Client<paths>;
type DataOf<Body> = Body extends { success: true; data?: unknown } ? Body["data"] : never;

const [TRIES, TIMEOUT_MS] = [5, 30_000];

/** The token is an API key, or a customer's session. */
export function connect(baseUrl: string, token: string): Stampede {
  const headers = { authorization: `Bearer ${token}`, "accept-language": "en" };
  return createClient<paths>({ baseUrl, headers, fetch: send });
}

/** Every request of this store is safe to repeat, so one that may not have been carried out is sent again. */
async function send(request: Request): Promise<Response> {
  const attempt = () => fetch(request.clone(), { signal: AbortSignal.timeout(TIMEOUT_MS) });
  for (let tried = 1; tried < TRIES; tried++) {
    const response = await attempt().catch(() => undefined);
    if (response && response.status !== 429 && response.status < 500) return response;
    await setTimeout(1000 * Number(response?.headers.get("retry-after") ?? tried));
  }
  return attempt();
}

/** A refusal may have status 200, so it is the envelope that tells. */
export function dataOf<Body extends { success: boolean }>(reply: { data?: Body; error?: unknown }): DataOf<Body> {
  if (!reply.data?.success) throw new Error(`Stampede answered ${JSON.stringify(reply.data ?? reply.error)}`);
  return (reply.data as { data?: unknown }).data as DataOf<Body>;
}
