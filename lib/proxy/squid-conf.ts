import { squidLogging, squidPasswords } from "./snippets";

/** What `proxy init` writes into its folder. Only `sandbox` is for the runs to see. */
export const PROXY_FILES = {
  conf: "squid.conf",
  local: "local.conf",
  policy: "policy.conf",
  launcher: "squid",
  checkRun: "check-run",
  secret: "secret",
  key: "ca.key",
  certificates: "certificates",
  logs: "logs",
  sandbox: "sandbox",
} as const;

export const SANDBOX_FILES = { authority: "ca.pem", nodeProxy: "node-proxy.cjs" } as const;

export interface ProxyAddress {
  host: string;
  port: number;
}

/** Installing Debian's Squid starts one on 3128. */
export const DEFAULT_ADDRESS: ProxyAddress = { host: "127.0.0.1", port: 3129 };

export const CERTIFICATES_SIZE = "16MB";

const FIRST_LINE = "# Written by `egresscope proxy init`, which replaces this file. Your own lines go in local.conf.";

export const LOCAL_CONF = `# Your own lines for Squid. They come after the password check, and before the policy and the refusal of internal destinations.
`;

export const OPEN_POLICY = `# Every run may do anything, until the output of \`egresscope policy export\` replaces this file.
http_access allow runs
`;

export function authorityOf({ host, port }: ProxyAddress): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** `folder` is absolute, and `certificateMaker` is the path of Squid's security_file_certgen. */
export function squidConf(folder: string, address: ProxyAddress, certificateMaker: string): string {
  const path = (file: keyof typeof PROXY_FILES) => `${folder}/${PROXY_FILES[file]}`;
  return `${FIRST_LINE}

# Open every TLS connection, with certificates that our own authority signs.
http_port ${authorityOf(address)} ssl-bump tls-cert=${path("sandbox")}/${SANDBOX_FILES.authority} tls-key=${path("key")}
sslcrtd_program ${certificateMaker} -s ${path("certificates")} -M ${CERTIFICATES_SIZE}
acl client_hello at_step SslBump1
ssl_bump peek client_hello
ssl_bump bump all

${squidLogging(`${path("logs")}/egress.log`, { opensTls: true })}
cache_log ${path("logs")}/cache.log
logfile_rotate 10
pid_filename ${path("logs")}/squid.pid
coredump_dir none
netdb_filename none
visible_hostname egresscope-proxy
pinger_enable off
shutdown_lifetime 1 second
forwarded_for delete
# A shared cache would let one run learn what another has fetched.
cache deny all
digest_generation off

# Every request names its run.
${squidPasswords(`${path("checkRun")} ${path("secret")}`)}

acl web_ports port 80 443 1025-65535
http_access deny !web_ports
http_access deny manager
include ${path("local")}
include ${path("policy")}
http_access deny all

# Loopback, link-local and private destinations are refused, whatever the policy allows. This check resolves the name, so it comes
# after http_access: a name that the policy refuses must not leave as a DNS query.
acl internal dst 0.0.0.1-0.255.255.255 169.254.0.0/16 fe80::/10
acl internal dst 10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.168.0.0/16 fc00::/7
adapted_http_access deny to_localhost
adapted_http_access deny internal
adapted_http_access allow all
`;
}

/** Where a configuration from `squidConf` listens. Null for any other text. */
export function addressIn(conf: string): ProxyAddress | null {
  const [, host, port] = (conf.startsWith(FIRST_LINE) && /^http_port \[?([^\s\]]+)\]?:(\d+) /m.exec(conf)) || [];
  return host ? { host, port: Number(port) } : null;
}
