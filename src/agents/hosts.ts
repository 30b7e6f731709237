/** Turns a model's addresses into entries of `sandbox.network`. */
import { hostEntry } from "../system/sandbox/known-paths.ts";

/** Null if one is missing or is no URL, since a list without it would lock the agent out. */
export function hostsOf(urls: readonly (string | undefined)[]): string[] | null {
  const hosts = urls.flatMap((url = "") => {
    const { hostname, port, protocol } = URL.canParse(url) ? new URL(url) : ({} as Partial<URL>);
    return hostname ? hostEntry(`${hostname}:${port || (protocol === "http:" ? 80 : 443)}`) : [];
  });
  return hosts.length === urls.length ? hosts : null;
}
