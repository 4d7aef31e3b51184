import { isIP } from "node:net";
import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { ENVIRONMENT_FORMATS, RUN_NAME, shellWord } from "../../lib/proxy/environment";
import { authorityOf, DEFAULT_ADDRESS, PROXY_FILES, type ProxyAddress } from "../../lib/proxy/squid-conf";
import { environmentOf, type InitOptions, initProxy } from "../../usecases/proxy/proxy-folder";
import { addCommand, say } from "../command";

type EnvOptions = Partial<ProxyAddress> & { files?: string; format: keyof typeof ENVIRONMENT_FORMATS };

export function registerProxy(program: Command): void {
  const proxy = program.command("proxy").description("set up a Squid that shows every run's full URLs");
  addCommand(proxy, "init <dir>", "write all that Squid needs to open TLS and tell runs apart")
    .option("--host <address>", `the address to listen on (default: ${DEFAULT_ADDRESS.host})`, parseAddress)
    .option("--port <number>", `the port to listen on (default: ${DEFAULT_ADDRESS.port})`, parsePort)
    .option("--squid <program>", "the Squid to use, if not the one on the path")
    .action(init);
  addCommand(proxy, "env <dir>", "print the environment with which one run uses the proxy and trusts it")
    .argument("<run>", "the run's name", parseRun)
    .addOption(
      new Option("--format <format>", "docker is for --env-file").choices(Object.keys(ENVIRONMENT_FORMATS)).default("shell"),
    )
    .option("--host <name>", "the proxy's name or address, as the sandbox sees it", parseHost)
    .option("--port <number>", "the proxy's port, as the sandbox sees it", parsePort)
    .option("--files <path>", `where the sandbox has its copy of <dir>/${PROXY_FILES.sandbox}`, parseFiles)
    .action((directory: string, run: string, options: EnvOptions) =>
      console.log(ENVIRONMENT_FORMATS[options.format](environmentOf(directory, run, options))),
    );
}

function init(directory: string, options: InitOptions): void {
  const { address, savedConf, closed } = initProxy(directory, options);
  const launcher = join(directory, PROXY_FILES.launcher);
  say(`Wrote a proxy for ${authorityOf(address)} to ${resolve(directory)}.`);
  if (savedConf) say(`The previous configuration is in ${savedConf}. A running Squid takes the new one with -k reconfigure.`);
  if (closed) {
    say(
      `Squid cannot start yet: it runs as ${closed.user}, who may not enter ${closed.folder}. ` +
        `Run \`chmod o+x ${shellWord(closed.folder)}\`, or choose a folder such as /srv/proxy.`,
    );
  }
  say(`  Start it:          ${launcher.includes("/") ? launcher : `./${launcher}`}
  Watch its log:     egresscope serve ${join(directory, PROXY_FILES.logs)}
  In a run's shell:  eval "$(egresscope proxy env ${directory} run-1)"`);
}

function parser(isValid: (text: string) => boolean, expected: string): (text: string) => string {
  return (text) => {
    if (isValid(text)) return text;
    throw new InvalidArgumentError(`Expected ${expected}`);
  };
}

const parseAddress = parser((text) => isIP(text) !== 0, "an IP address of this machine");
const parseHost = parser((text) => isIP(text) !== 0 || /^[\w.-]+$/.test(text), "a host name or an IP address");
const parseRun = parser(
  (text) => RUN_NAME.test(text),
  "up to 100 letters, digits and _ . @ + = / -, starting with a letter or digit",
);
const parseFiles = parser((text) => /^\/[^\s"\\]*$/.test(text), "an absolute path without spaces");

function parsePort(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Expected a port from 1 to 65535");
}
