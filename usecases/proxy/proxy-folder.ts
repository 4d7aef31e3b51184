// The folder from which a Squid opens TLS for the runs. Setting it up again rewrites what follows from the options, and keeps
// what runs and the operator rely on: the authority, the secret, the logs, local.conf and policy.conf.
import { spawnSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { packageRoot } from "../../db/package-root";
import { InputError } from "../../lib/errors";
import { type Environment, runEnvironment, shellWord } from "../../lib/proxy/environment";
import { SNIPPETS } from "../../lib/proxy/snippets";
import {
  addressIn,
  CERTIFICATES_SIZE,
  DEFAULT_ADDRESS,
  LOCAL_CONF,
  OPEN_POLICY,
  PROXY_FILES,
  type ProxyAddress,
  SANDBOX_FILES,
  squidConf,
} from "../../lib/proxy/squid-conf";
import { findSquid, type InstalledSquid, runProgram } from "./installed-squid";

export type InitOptions = Partial<ProxyAddress> & { squid?: string };

export interface ProxySetUp {
  address: ProxyAddress;
  /** Where the previous squid.conf was saved, if it differed. */
  savedConf: string | null;
  /** A folder on the way that Squid's user may not enter. */
  closed: { folder: string; user: string } | null;
}

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
const pathIn = (folder: string, file: keyof typeof PROXY_FILES) => join(folder, PROXY_FILES[file]);

function confIn(folder: string): string {
  return existsSync(pathIn(folder, "conf")) ? readFileSync(pathIn(folder, "conf"), "utf8") : "";
}

export function initProxy(directory: string, options: InitOptions): ProxySetUp {
  const folder = resolve(directory);
  const sign = /[^\p{L}\p{M}\p{N}_./@+~-]/u.exec(folder)?.[0];
  if (sign) throw new InputError(`${folder}: squid.conf cannot name a path with "${sign}" in it. Choose another folder.`);
  if (existsSync(folder) && !statSync(folder).isDirectory()) throw new InputError(`${folder} is a file. Choose a new folder.`);
  const oldConf = confIn(folder);
  const oldAddress = addressIn(oldConf);
  const inTheWay = !oldAddress && Object.values(PROXY_FILES).find((name) => existsSync(join(folder, name)));
  if (inTheWay) throw new InputError(`${join(folder, inTheWay)} is not from \`proxy init\`. Choose a new folder.`);
  const squid = findSquid(options.squid);

  const { host, port } = oldAddress ?? DEFAULT_ADDRESS;
  const address = { host: options.host ?? host, port: options.port ?? port };
  const conf = squidConf(folder, address, squid.certificateMaker);
  const savedConf = oldAddress && oldConf !== conf ? `${pathIn(folder, "conf")}.old` : null;
  makeFolder(folder, 0o755);
  if (savedConf) write(savedConf, oldConf, 0o644);
  write(pathIn(folder, "conf"), conf, 0o644);
  write(pathIn(folder, "launcher"), launcher(folder, squid), 0o755);
  write(pathIn(folder, "checkRun"), `${SNIPPETS.checkRun}\n`, 0o644);
  writeOnce(pathIn(folder, "local"), LOCAL_CONF, 0o644);
  writeOnce(pathIn(folder, "policy"), OPEN_POLICY, 0o644);
  writeOnce(pathIn(folder, "secret"), randomBytes(32).toString("hex"), 0o600);
  makeFolder(pathIn(folder, "logs"), 0o750);
  makeFolder(pathIn(folder, "sandbox"), 0o755);
  const { nodeProxy } = SANDBOX_FILES;
  write(join(pathIn(folder, "sandbox"), nodeProxy), readFileSync(join(packageRoot(), "dist", nodeProxy)), 0o644);
  makeAuthority(folder);
  makeCertificateDatabase(folder, squid);
  return { address, savedConf, closed: process.getuid?.() === 0 ? handToUser(folder, squid.user) : null };
}

/** The mode holds whatever the umask, since Squid's user and the sandboxes may not be the owner. */
function write(path: string, text: string | Buffer, mode: number): void {
  writeFileSync(path, text, { mode });
  chmodSync(path, mode);
}

function writeOnce(path: string, text: string, mode: number): void {
  if (!existsSync(path)) write(path, text, mode);
}

function makeFolder(path: string, mode: number): void {
  if (mkdirSync(path, { recursive: true })) chmodSync(path, mode);
}

/** Two Squids with one service name would share their memory segments. */
function launcher(folder: string, { program }: InstalledSquid): string {
  return `#!/bin/sh
# Starts this folder's Squid. It takes Squid's options, such as -N, -k reconfigure and -k shutdown.
exec ${shellWord(program)} -n egresscope${sha256(folder).slice(0, 8)} -f ${shellWord(pathIn(folder, "conf"))} "$@"
`;
}

function makeAuthority(folder: string): void {
  const [key, certificate] = [pathIn(folder, "key"), join(pathIn(folder, "sandbox"), SANDBOX_FILES.authority)];
  if (existsSync(key) && existsSync(certificate)) return;
  write(key, "", 0o600);
  runProgram(
    "openssl",
    ...["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "3650", "-keyout", key, "-out", certificate],
    ...["-subj", `/CN=Egresscope proxy ${randomBytes(4).toString("hex")}`],
    ...["-addext", "basicConstraints=critical,CA:TRUE,pathlen:0", "-addext", "keyUsage=critical,keyCertSign,cRLSign"],
  );
  chmodSync(certificate, 0o644);
  // Certificates that an earlier authority signed are of no use.
  rmSync(pathIn(folder, "certificates"), { recursive: true, force: true });
}

function makeCertificateDatabase(folder: string, { certificateMaker }: InstalledSquid): void {
  const database = pathIn(folder, "certificates");
  if (existsSync(database)) return;
  runProgram(certificateMaker, "-c", "-s", database, "-M", CERTIFICATES_SIZE);
  // It keeps the key beside each certificate.
  chmodSync(database, 0o700);
}

/** Squid reads its configuration and key as root, and does all else as its own user. */
function handToUser(folder: string, user: string): ProxySetUp["closed"] {
  runProgram("chown", "-R", `${user}:`, ...(["secret", "certificates", "logs"] as const).map((file) => pathIn(folder, file)));
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(runProgram("id", flag, user)));
  let closed = null;
  for (let path = folder; spawnSync("/bin/sh", ["-c", 'test -x "$0"', path], { uid, gid }).status === 1; path = dirname(path)) {
    closed = { folder: path, user };
    if (path === dirname(path)) break;
  }
  return closed;
}

/** `host`, `port` and `files` say where a sandbox finds the proxy and the folder `sandbox`, if not where this machine does. */
export function environmentOf(directory: string, run: string, options: Partial<ProxyAddress> & { files?: string }): Environment {
  const folder = resolve(directory);
  const listening = addressIn(confIn(folder));
  if (!listening) throw new InputError(`${folder} holds no proxy. Run \`egresscope proxy init ${shellWord(directory)}\` first.`);
  const ownHost = { "0.0.0.0": "127.0.0.1", "::": "::1" }[listening.host] ?? listening.host;
  const address = { host: options.host ?? ownHost, port: options.port ?? listening.port };
  const password = sha256(`${run}:${readFileSync(pathIn(folder, "secret"), "utf8").trim()}`);
  return runEnvironment(run, password, address, options.files ?? pathIn(folder, "sandbox"));
}
