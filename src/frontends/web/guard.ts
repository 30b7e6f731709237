/** Who may talk to the server: this machine's own page, holding the token. */
import { timingSafeEqual } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";

const LOOPBACK_NAMES = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

function isSameSecret(given: string, token: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(token)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/**
 * Sets the security headers, and refuses any request that is not the page's own. The Host check stops DNS
 * rebinding, and the Origin check stops requests from other sites. Host may name any port, since a tunnel can
 * change it. The token is not a cookie, because a browser sends a cookie to every port.
 */
export function guard(token: string, policy: string): MiddlewareHandler<{ Bindings: HttpBindings }> {
  return async (context, next) => {
    context.header("Content-Security-Policy", `${policy}; frame-ancestors 'none'`);
    context.header("Cache-Control", "no-store");
    context.header("Cross-Origin-Opener-Policy", "same-origin");
    context.header("Cross-Origin-Resource-Policy", "same-origin");
    context.header("Referrer-Policy", "no-referrer");
    context.header("X-Content-Type-Options", "nosniff");

    const { req } = context;
    const { host = "", origin, authorization = "" } = context.env.incoming.headers;
    if (!LOOPBACK_NAMES.test(host))
      return context.text("Lineage answers only as 127.0.0.1 or localhost.", 403);
    if (origin === undefined ? req.method !== "GET" : origin !== `http://${host}`)
      return context.text("Lineage answers only its own page.", 403);
    if (!isSameSecret(authorization, `Bearer ${token}`) && !isSameSecret(req.query("token") ?? "", token))
      return context.text("Open the link that `lineage ui` printed. Its token is new at every start.", 401);
    return next();
  };
}
