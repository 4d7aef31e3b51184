import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { InputError, messageOf } from "../../lib/errors";

export interface InstalledSquid {
  program: string;
  certificateMaker: string;
  /** Started by root, Squid goes on as this user. */
  user: string;
}

const INSTALL = "On Debian or Ubuntu, run `apt install squid-openssl`.";

/** Runs a program to its end, and returns what it printed. */
export function runProgram(program: string, ...args: string[]): string {
  try {
    return execFileSync(program, args, { encoding: "utf8", stdio: "pipe" });
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new InputError(isMissing ? `${program} is needed, and is not installed.` : messageOf(error));
  }
}

/** The named Squid, or the one on the path. It must be able to open TLS. */
export function findSquid(named: string | undefined): InstalledSquid {
  // Only root has /usr/sbin on the path.
  const folders = [...(process.env.PATH?.split(delimiter) ?? []), "/usr/sbin"];
  const program = named ? resolve(named) : folders.map((folder) => resolve(folder, "squid")).find(existsSync);
  if (!program) throw new InputError(`Squid is not installed. ${INSTALL}`);

  const build = runProgram(program, "-v");
  const option = (name: string) => new RegExp(`'--${name}=([^']+)'`).exec(build)?.[1];
  if (!build.includes("'--with-openssl") || !build.includes("'--enable-ssl-crtd")) {
    throw new InputError(
      `${program} was built without OpenSSL or its certificate generator, so it cannot open TLS. ${INSTALL}\n` +
        "Elsewhere, install a Squid that was built with --with-openssl and --enable-ssl-crtd.",
    );
  }
  const helpers = option("libexecdir") ?? `${option("prefix") ?? "/usr/local/squid"}/libexec`;
  return { program, certificateMaker: `${helpers}/security_file_certgen`, user: option("with-default-user") ?? "nobody" };
}
