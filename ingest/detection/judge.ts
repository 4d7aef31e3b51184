import { setImmediate as nextTurn } from "node:timers/promises";
import type { DatedSignal } from "../../lib/detectors/episodes";
import { DETECTORS } from "../../lib/detectors/registry";
import { Sweep } from "../../lib/detectors/sweep";
import type { PolicyHistory } from "../../lib/policy/history";
import { createPolicyDetector } from "../../lib/policy/policy-detector";
import type { Settings } from "../../lib/settings/settings";
import type { EventReader } from "../../lib/store/event-store";

/** Some days to judge. It is plain data, so that it can go to another thread. */
export interface Docket {
  /** Every day that has data, in order. */
  allDays: number[];
  days: number[];
  /** Null where the days follow those of the last docket, and nothing before them has changed. */
  start: { policies: PolicyHistory; standing: DatedSignal[] } | null;
}

/** Gives the days' signals, or null if it was stopped. It only reads. */
export type Judge = (docket: Docket) => Promise<DatedSignal[] | null>;

export function createDayJudge(reader: EventReader, settings: Settings, stop?: AbortSignal): Judge {
  let sweep: Sweep | undefined;
  return async ({ allDays, days, start }) => {
    if (start) sweep = new Sweep(reader, settings, [...DETECTORS, createPolicyDetector(start.policies)], start.standing);
    if (!sweep) throw new Error("There is no sweep to go on with.");
    const found: DatedSignal[][] = [];
    for await (const signals of sweep.judge(allDays, days)) {
      found.push(signals);
      // SQLite answers without ever yielding, which would starve heartbeats and signals.
      await nextTurn();
      if (stop?.aborted) return null;
    }
    return found.flat();
  };
}
