import type { Settings } from "../../settings/settings";
import type { Policy } from "../policy";
import type { WriteDecision } from "../write-decision";
import type { GetWrites } from "./get-writes";

export const EXPORT_FORMATS = ["squid", "domains", "inspect"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export interface KnownRun {
  user: string;
  eval: string;
}

/** All that an export is made from. It holds no clock, so an unchanged state gives an unchanged file. */
export interface ExportInput {
  policy: Policy;
  /** Those that stand now. */
  decisions: WriteDecision[];
  /** Each with its proxy user name, where the settings or the log give it. */
  stoppedRuns: { run: string; user: string | null }[];
  getWrites: GetWrites;
  /** Runs that may still be active. Those that the user-name patterns would misplace are listed by name. */
  knownRuns: KnownRun[];
  settings: Pick<Settings, "policy" | "runs">;
}

export interface Exported {
  text: string;
  /** What an operator must know before loading this file. The text says it too. */
  warnings: string[];
}
