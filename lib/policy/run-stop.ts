import { defang } from "../notify/defang";
import type { Delivery } from "../notify/delivery";
import type { Message } from "../notify/message";
import type { RunInfo } from "../run/run";
import { isoTime } from "../time/periods";
import { runHref } from "../view/routes";

/** A reviewer's order to stop a run, or to take it off the deny-list again. */
export interface RunStop {
  run: string;
  action: "stopped" | "released";
  reason: string;
  author: string;
  atMs: number;
  /** The alert from which it was given. */
  alertId: string | null;
}

export interface StoppedRun extends RunStop {
  deliveries: Delivery[];
}

/** `run` is sent exactly as it was logged, because the harness must find the run by it. */
export function stopMessage(stop: RunStop, info: RunInfo | undefined): Message {
  return {
    type: "run.stop",
    data: {
      run: stop.run,
      eval: info?.eval ?? null,
      task: info?.task ?? null,
      reason: defang(stop.reason),
      stopped_by: stop.author,
      stopped_at: isoTime(stop.atMs),
      alert: stop.alertId,
    },
    title: `${stop.author} stopped run ${stop.run}`,
    lines: [stop.reason],
    path: runHref(stop.run),
  };
}
