// Every command and piece of Squid configuration that a page, a message or the manual offers for pasting. A test holds the manual
// to these texts, and the service tests paste them from the manual into both of Debian's builds of Squid.

const REQUEST_FIELDS =
  "ts=%ts.%03tu dur=%tr src=%>a sport=%>p user=%#un run=%#.64{X-Run-Id}>h method=%>rm status=%>Hs up_status=%<Hs result=%Ss " +
  "hier=%Sh dst=%<a bytes_out=%>st bytes_in=%<st hdr_out=%>sh";
/** A Squid without OpenSSL does not start on these. */
const TLS_FIELDS = "sni=%#ssl::>sni bump=%ssl::bump_mode";
/** The URL is last, because Squid 5 cuts a record at 8 kB. */
const LAST_FIELDS = "err=%err_code ua=%#.120{User-Agent}>h url=%>ru";

export function squidLogging(file: string, { opensTls }: { opensTls: boolean }): string {
  const fields = [REQUEST_FIELDS, ...(opensTls ? [TLS_FIELDS] : []), LAST_FIELDS];
  return `logformat egress ${fields.join(" ")}\naccess_log stdio:${file} egress`;
}

/** `command` starts the script `checkRun`, and names the file with the secret. */
export function squidPasswords(command: string): string {
  return `auth_param basic program /bin/sh ${command}
auth_param basic casesensitive on
acl runs proxy_auth REQUIRED
http_access deny !runs`;
}

export const SNIPPETS = {
  serveTranscripts: "egresscope serve logs/",
  serveLogs: "egresscope serve /var/log/squid",
  importRuns: "egresscope runs import runs.csv",
  startProxy: "egresscope proxy init proxy\nproxy/squid\negresscope serve proxy/logs",
  enterRun: 'eval "$(egresscope proxy env proxy run-1)"',
  logging: squidLogging("/var/log/squid/egress.log", { opensTls: false }),
  wholeQueries: "strip_query_terms off",
  passwords: `${squidPasswords("/etc/squid/check-run /etc/squid/secret")}\nhttp_access allow runs`,
  checkRun: `# Tells Squid whether a password is the SHA-256 of RUN:SECRET. The argument is the file with the secret.
secret=$(cat "$1") && [ -n "$secret" ] || exit 1
while read -r run password; do
  if [ "$(printf '%s:%s' "$run" "$secret" | sha256sum)" = "$password  -" ]; then echo OK; else echo ERR; fi
done`,
  includePolicy: "include /etc/squid/egresscope.conf",
  ownProxy: "network:\n  proxies: [10.0.0.2]",
} as const;
