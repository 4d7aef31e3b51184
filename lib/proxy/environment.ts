import { authorityOf, type ProxyAddress, SANDBOX_FILES } from "./squid-conf";

/** Names that reach the password check and the log unchanged. */
export const RUN_NAME = /^\w[\w.@+=/-]{0,99}$/;

/** Programs differ in which spelling they read. */
const PROXY_VARIABLES = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];
const TRUST_VARIABLES = [
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "PIP_CERT",
  "REQUESTS_CA_BUNDLE",
  "NODE_EXTRA_CA_CERTS",
];

export type Environment = Record<string, string>;

/** `files` is where the run finds the folder `sandbox`. */
export function runEnvironment(run: string, password: string, address: ProxyAddress, files: string): Environment {
  const url = `http://${encodeURIComponent(run)}:${password}@${authorityOf(address)}`;
  return {
    ...Object.fromEntries(PROXY_VARIABLES.map((name) => [name, url])),
    // An inherited list of exceptions would take requests around the proxy.
    no_proxy: "",
    NO_PROXY: "",
    ...Object.fromEntries(TRUST_VARIABLES.map((name) => [name, `${files}/${SANDBOX_FILES.authority}`])),
    NODE_USE_ENV_PROXY: "1",
    NODE_OPTIONS: `--require=${files}/${SANDBOX_FILES.nodeProxy}`,
  };
}

export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

const eachLine = (line: (name: string, value: string) => string) => (environment: Environment) =>
  Object.entries(environment)
    .map(([name, value]) => line(name, value))
    .join("\n");

export const ENVIRONMENT_FORMATS = {
  shell: eachLine((name, value) => `export ${name}=${shellWord(value)}`),
  docker: eachLine((name, value) => `${name}=${value}`),
  json: (environment: Environment) => JSON.stringify(environment, null, 2),
};
