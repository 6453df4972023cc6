import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { resolve } from "node:path";

const ROOT = resolve(import.meta.dirname, "../../..");
const FOLDER = resolve(ROOT, process.env.E2E_STACK_DIR ?? ".local/site-test");
const PORTS = ["PORT_SITE", "PORT_API", "PORT_INVOKE", "PORT_MYSQL", "PORT_REDIS", "PORT_AWS"];

interface Stack {
  site_url: string;
  api_url: string;
  database_url: string;
  admin_token: string;
  cli: string;
}

export function stack(): Stack {
  return JSON.parse(readFileSync(resolve(FOLDER, "stack.json"), "utf8")) as Stack;
}

export function stampede(...args: string[]): string {
  return execFileSync(stack().cli, args, { encoding: "utf8", stdio: "pipe" }).trim();
}

export default function start() {
  return startStack("MODE=lambda", "SEED=demo");
}

/** Starts a stack for the tests alone, unless E2E_STACK_DIR names a running one, and returns what removes it. */
export async function startStack(...options: string[]) {
  if (process.env.E2E_STACK_DIR) return;
  make("reset");
  const ports = (await unusedPorts(PORTS.length)).map((port, index) => `${PORTS[index]}=${port}`);
  make("up", ...options, "LIMITS=high", ...ports);
  return () => make("reset");
}

function make(...args: string[]): void {
  const env = { ...process.env, LANG: "C.UTF-8" };
  execFileSync("make", [...args, `STACK_DIR=${FOLDER}`], { cwd: ROOT, env, stdio: "inherit" });
}

export async function unusedPorts(count: number): Promise<number[]> {
  const held = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(held.map((server) => once(server, "listening")));
  const ports = held.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(held.map((server) => once(server.close(), "close")));
  return ports;
}
