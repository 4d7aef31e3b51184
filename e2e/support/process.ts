import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

export interface ProcessOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** Written to standard input, which is then closed. */
  input?: string | Buffer;
}

export interface CommandResult {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

/** A child process in a group of its own, so that `kill` also ends whatever it started. */
export class RunningProcess {
  stdout = "";
  stderr = "";
  running = true;
  readonly child: ChildProcessWithoutNullStreams;
  readonly ended: Promise<CommandResult>;

  constructor(program: string, args: string[], { cwd, env, input }: ProcessOptions = {}) {
    // The developer's own database, configuration or ClickHouse must never leak into a test.
    const inherited = Object.entries(process.env).filter(([name]) => !/^(EGRESSCOPE_(?!NEXT_DIR)|FORCE_COLOR)/.test(name));
    this.child = spawn(program, args, { cwd, env: { ...Object.fromEntries(inherited), ...env }, detached: true });
    this.child.stdout.setEncoding("utf8").on("data", (text) => {
      this.stdout += text;
    });
    this.child.stderr.setEncoding("utf8").on("data", (text) => {
      this.stderr += text;
    });
    // A program may exit without reading its input.
    this.child.stdin.on("error", () => {});
    if (input !== undefined) this.child.stdin.end(input);
    this.ended = new Promise((resolve, reject) => {
      this.child.on("error", reject);
      this.child.on("close", (code, signal) => {
        this.running = false;
        resolve({ code, signal, stdout: this.stdout, stderr: this.stderr });
      });
    });
  }

  /** Waits until standard error matches, and fails if the process ends first. */
  says(pattern: RegExp): Promise<RegExpExecArray> {
    return new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(this.stderr);
        if (!match) return;
        this.child.stderr.off("data", look);
        resolve(match);
      };
      this.child.stderr.on("data", look);
      look();
      this.ended.then(
        ({ code, stderr }) => reject(new Error(`Exited with ${code} before saying ${pattern}:\n${stderr}`)),
        reject,
      );
    });
  }

  /** Asks politely, as systemd does. */
  stop(): Promise<CommandResult> {
    this.child.kill("SIGTERM");
    return this.ended;
  }

  kill(): Promise<CommandResult> {
    try {
      if (this.running && this.child.pid) process.kill(-this.child.pid, "SIGKILL");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
    return this.ended;
  }
}
