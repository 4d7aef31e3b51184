import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";

/** The one name for which a client that checks certificates accepts the origin. */
export const CERTIFIED_HOST = "wiki.quiet-garden.example";

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** The only server that the test's Squid can reach. It answers for every name, and `/wiki.cgi` is a wiki that saves on GET. */
export class Origin {
  readonly pages = new Map<string, string>();
  /** Every request that got here, as `METHOD host/path`. */
  readonly received: string[] = [];
  readonly keyFile: string;
  readonly certificateFile: string;
  httpPort = 0;
  httpsPort = 0;
  private servers: Server[] = [];

  /** One authority signs the origin's certificate, and serves Squid as the one with which it bumps. */
  constructor(folder: string) {
    this.keyFile = join(folder, "key.pem");
    this.certificateFile = join(folder, "certificate.pem");
    const request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=origin.example".split(" ");
    execFileSync("openssl", [...request, "-keyout", this.keyFile, "-out", this.certificateFile], {
      stdio: "pipe",
    });
    chmodSync(this.keyFile, 0o644);
  }

  async start(): Promise<void> {
    const answer = (request: IncomingMessage, response: ServerResponse) => response.end(this.handle(request));
    const plain = createServer(answer);
    const secure = createTlsServer({ key: readFileSync(this.keyFile), cert: this.siteCertificate() }, answer);
    this.servers = [plain, secure];
    this.httpPort = await listen(plain);
    this.httpsPort = await listen(secure);
  }

  private siteCertificate(): Buffer {
    return execFileSync("openssl", [
      ...["req", "-x509", "-days", "2", "-subj", `/CN=${CERTIFIED_HOST}`, "-key", this.keyFile],
      ...["-CA", this.certificateFile, "-CAkey", this.keyFile],
      ...["-addext", `subjectAltName=DNS:${CERTIFIED_HOST}`, "-addext", "basicConstraints=CA:FALSE"],
    ]);
  }

  private handle({ method, url = "", headers }: IncomingMessage): string {
    this.received.push(`${method} ${headers.host?.replace(/:\d+$/, "")}${url}`);
    // To git, this is an empty repository.
    if (url.startsWith("/empty.git/")) return "";
    if (!url.startsWith("/wiki.cgi?")) return "ok";
    const query = new URLSearchParams(url.slice(url.indexOf("?")));
    const [page, text] = [query.get("id") ?? "", query.get("text") ?? query.get("note")];
    if (text !== null) this.pages.set(page, text);
    return this.pages.get(page) ?? "";
  }

  stop(): void {
    for (const server of this.servers) server.close().closeAllConnections();
  }
}
