import { InputError, UsageError } from "../errors";
import { isLoopback, isWithin } from "./addresses";
import type { ServerSettings } from "./settings";

/** Who can reach the server, and what it therefore asks of a request. */
export interface Exposure {
  auth: "none" | "tokens" | "proxy";
  /** Whether `serve` prints a link that signs the operator in. */
  hasLink: boolean;
  loopbackOnly: boolean;
  publicUrl: URL | null;
}

export interface ServerStart {
  host: string;
  /** `none` is the operator's own choice. `demo` gives way to any setting or address that calls for sign-in. */
  auth?: "none" | "demo";
  hasTokens: boolean;
  hasProxySecret: boolean;
}

/** Throws where the server would let strangers in, or nobody. */
export function exposureOf(start: ServerStart, settings: ServerSettings): Exposure {
  const loopbackOnly = isLoopback(start.host);
  const publicUrl = settings.public_url ? new URL(settings.public_url) : null;
  const local = loopbackOnly && (!publicUrl || isLoopback(publicUrl.hostname));
  const place = loopbackOnly ? publicUrl?.origin : start.host;
  const exposed = (auth: Exposure["auth"], hasLink = false) => ({ auth, hasLink, loopbackOnly, publicUrl });

  if (start.auth === "none") {
    if (!local) throw new UsageError(`--auth none is for loopback only, and this server would be reached at ${place}.`);
    if (settings.auth) throw new UsageError(`--auth none contradicts server.auth: ${settings.auth} in the configuration.`);
    return exposed("none");
  }
  if (settings.auth === "proxy") {
    if (!start.hasProxySecret && trustsThisMachine(settings)) {
      throw new InputError(
        "Any process on this machine could name itself a reviewer, because server.trusted_proxies holds a loopback address.\n" +
          "Set EGRESSCOPE_PROXY_SECRET to a long random value, and have the reverse proxy send it in X-Proxy-Secret.",
      );
    }
    return exposed("proxy");
  }
  if (local && settings.auth === undefined) return start.auth === "demo" ? exposed("none") : exposed("tokens", true);
  if (start.hasTokens) return exposed("tokens");
  throw new InputError(
    `${local ? "Sign-in by token is on" : `Serving on ${place} needs authentication`}, and this database has no valid access token.\n` +
      "Make one with `egresscope token create NAME --role reviewer`, or set `server.auth: proxy` behind a reverse proxy that signs people in.",
  );
}

function trustsThisMachine({ trusted_proxies: ranges }: ServerSettings): boolean {
  return (
    ranges.some((range) => isLoopback(range.replace(/\/.*/, ""))) || isWithin("127.0.0.1", ranges) || isWithin("::1", ranges)
  );
}
