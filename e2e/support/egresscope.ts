import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { test } from "@playwright/test";
import { stringify } from "yaml";
import { type CommandResult, type ProcessOptions, RunningProcess } from "./process";

/** The built command line. EGRESSCOPE_CLI points the tests at another build. */
export const CLI = realpathSync(resolve(process.env.EGRESSCOPE_CLI ?? "dist/cli.js"));

const COMPILE_CACHE = resolve("e2e/support/compile-cache.cjs");

export interface Server {
  /** Such as http://127.0.0.1:41234, without a slash at the end. */
  url: string;
  process: RunningProcess;
  stop(): Promise<CommandResult>;
}

/** The built product, in a temporary folder with a database of its own. Relative paths are in that folder. */
export class Egresscope {
  readonly folder = mkdtempSync(join(tmpdir(), "egresscope-test-"));
  readonly db = this.path("egresscope.db");
  /** Given to every command from now on. */
  readonly env: Record<string, string> = {};
  private readonly processes: RunningProcess[] = [];
  private configuresSignIn = false;

  path(name: string): string {
    return resolve(this.folder, name);
  }

  write(name: string, content: string | Uint8Array): string {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
    return this.path(name);
  }

  append(name: string, content: string | Uint8Array): void {
    appendFileSync(this.path(name), content);
  }

  /** Writes the configuration file that every later command uses. */
  configure(settings: { server?: object; [key: string]: unknown }): void {
    this.configuresSignIn = "auth" in (settings.server ?? {});
    this.env.EGRESSCOPE_CONFIG = this.write("egresscope.yaml", stringify(settings));
  }

  /** Starts any program, which is killed when the test ends. */
  spawn(program: string, args: string[], options: ProcessOptions = {}): RunningProcess {
    const started = new RunningProcess(program, args, { cwd: this.folder, ...options, env: { ...this.env, ...options.env } });
    this.processes.push(started);
    return started;
  }

  start(args: string[], options?: ProcessOptions): RunningProcess {
    const env = {
      TEST_COMPILE_CACHE: join(test.info().project.outputDir, "compiled"),
      // Given extra certificates, Node also reads all of its own as it starts. No test leaves loopback.
      NODE_EXTRA_CA_CERTS: undefined,
      ...options?.env,
    };
    return this.spawn(process.execPath, ["--require", COMPILE_CACHE, CLI, ...args], { ...options, env });
  }

  /** Runs a command to its end, whatever its exit code. */
  attempt(args: string[], options?: ProcessOptions): Promise<CommandResult> {
    return this.start(args, { input: "", ...options }).ended;
  }

  /** Runs a command that must succeed. */
  async run(args: string[], options?: ProcessOptions): Promise<CommandResult> {
    const outcome = await this.attempt(args, options);
    if (outcome.code !== 0) throw new Error(`egresscope ${args.join(" ")} exited with ${outcome.code}:\n${outcome.stderr}`);
    return outcome;
  }

  async json(args: string[], options?: ProcessOptions) {
    return JSON.parse((await this.run(args, options)).stdout);
  }

  /** The rows of `export KIND`. */
  exported(kind: string, ...filters: string[]) {
    return this.json(["export", kind, "--format", "json", ...filters]);
  }

  /** Runs `serve` on a free loopback port, without sign-in unless the test has configured `server.auth`. */
  serve(args: string[] = [], options?: ProcessOptions): Promise<Server> {
    const auth = this.configuresSignIn ? [] : ["--auth", "none"];
    return serverOf(this.start(["serve", "--port", "0", ...auth, ...args], options));
  }

  demo(args: string[] = []): Promise<Server> {
    return serverOf(this.start(["demo", "--port", "0", ...args], { env: { TMPDIR: this.folder } }));
  }

  /** What the processes have said, for a failed test's report. */
  messages(): string {
    return this.processes.map(({ child, stderr }) => `$ ${child.spawnargs.slice(1).join(" ")}\n${stderr}`).join("\n");
  }

  async dispose(): Promise<void> {
    await Promise.allSettled(this.processes.map((started) => started.kill()));
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export async function serverOf(started: RunningProcess): Promise<Server> {
  const [, url = ""] = await started.says(/serving at (http:\S+)\s/);
  return { url, process: started, stop: () => started.stop() };
}
