import { type RunInfo, runInfo } from "../../lib/run/run";
import type { Finding } from "./format";

/** Gathers the model and the span of each session from its entries. */
export class Sessions {
  readonly #runs = new Map<string, RunInfo>();

  note(run: string, timeMs: number | null, model?: string | null): void {
    const info = this.#runs.get(run) ?? runInfo(run);
    this.#runs.set(run, info);
    info.model ??= model ?? null;
    if (timeMs === null) return;
    info.startedMs = Math.min(info.startedMs ?? timeMs, timeMs);
    info.endedMs = Math.max(info.endedMs ?? timeMs, timeMs);
  }

  findings(): Finding[] {
    return [...this.#runs.values()].map((run) => ({ type: "run", run }));
  }
}
