export const BLIND_SPOT_KINDS = ["tunnel", "stripped_query", "flow", "no_upload_size", "no_run", "unknown_address"] as const;
export type BlindSpotKind = (typeof BLIND_SPOT_KINDS)[number];

export interface BlindSpotAdvice {
  label: string;
  /** What cannot be known because of it. */
  hides: string;
  remedy: string;
  /** Configuration or a command to copy. */
  setting: string;
}

export const EGRESS_LOGFORMAT =
  "logformat egress ts=%ts.%03tu dur=%tr src=%>a sport=%>p user=%#un run=%#.64{X-Run-Id}>h method=%>rm status=%>Hs up_status=%<Hs result=%Ss hier=%Sh dst=%<a bytes_out=%>st bytes_in=%<st hdr_out=%>sh sni=%#ssl::>sni bump=%ssl::bump_mode err=%err_code ua=%#.120{User-Agent}>h url=%>ru";

export const SQUID_LOGGING = `${EGRESS_LOGFORMAT}\naccess_log stdio:/var/log/squid/egress.log egress`;

export const BLIND_SPOT_ADVICE: Record<BlindSpotKind, BlindSpotAdvice> = {
  tunnel: {
    label: "Tunnel only",
    hides: "The proxy logged the host of an HTTPS tunnel, but not the requests inside it. Reads and writes look the same.",
    remedy:
      "Let the proxy open TLS, with a certificate authority that only the sandboxes trust. Create its database with security_file_certgen -c, and add to squid.conf:",
    setting: [
      "http_port 3128 ssl-bump tls-cert=/etc/squid/sandbox-ca.pem generate-host-certificates=on",
      "sslcrtd_program /usr/lib/squid/security_file_certgen -s /var/spool/squid/ssl_db -M 4MB",
      "acl step1 at_step SslBump1",
      "ssl_bump peek step1",
      "ssl_bump bump all",
    ].join("\n"),
  },
  stripped_query: {
    label: "Query stripped",
    hides: "The URL was cut at its question mark, which is where a write by GET carries its content.",
    remedy: "Log whole URLs. Egresscope redacts the secrets that it recognises before it stores them. In squid.conf:",
    setting: "strip_query_terms off",
  },
  flow: {
    label: "Flow only",
    hides: "A flow log saw the connection and no proxy did, so there is an address and a size but no request.",
    remedy:
      "Send this traffic through the proxy and block direct egress. If it is the proxy's own, name the proxy in the configuration file:",
    setting: "network:\n  proxies: [10.0.0.2]",
  },
  no_upload_size: {
    label: "No upload size",
    hides: "The log does not say how many bytes were sent, so a large upload looks like any other request.",
    remedy: "Log request sizes (%>st), as the recommended format does. In squid.conf:",
    setting: SQUID_LOGGING,
  },
  no_run: {
    label: "No run",
    hides: "The request is tied to a client but not to a run, so runs that share an address cannot be told apart.",
    remedy: "Give each run its own proxy user, send an X-Run-Id header, or import a manifest of client addresses and times:",
    setting: "egresscope runs import runs.csv",
  },
  unknown_address: {
    label: "Unknown address",
    hides: "A transcript shows a network call but not where it went: a click, a computed URL, or an install from a registry.",
    remedy: "Send the runs through a proxy, with each run's id as its user name, and read that log too:",
    setting: "egresscope ingest /var/log/squid",
  },
};
