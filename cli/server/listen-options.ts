import { type Command, InvalidArgumentError } from "commander";

export interface ListenOptions {
  host?: string;
  port?: number;
}

export const DEFAULT_HOST = "127.0.0.1";
export const DEFAULT_PORT = 3000;

export function addListenOptions(command: Command): Command {
  return command
    .option(
      "--host <address>",
      "the address to listen on; any but loopback needs a token or a reverse proxy",
      parseHost,
      DEFAULT_HOST,
    )
    .option("--port <number>", "the port to listen on; 0 picks a free one", parsePort, DEFAULT_PORT);
}

function parseHost(text: string): string {
  // Node takes an empty host for every address.
  if (text.trim() === "") throw new InvalidArgumentError("Expected a name or an address.");
  return text.replace(/^\[(.*)\]$/, "$1");
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Expected a number from 0 to 65535.");
  return Number(text);
}
