import type { ChangeGroup } from "./diff";
import type { Suggestion, SuggestOptions } from "./suggest/suggest";

/** The name that a draft has in messages. */
export const DRAFT_FILE = "policy.yaml";

/** What a reviewer sees before adopting a draft. */
export interface DraftReview {
  changes: ChangeGroup[];
  /** The newest version, which the changes are against. 0 for none. */
  against: number;
}

export type SuggestShape = Pick<SuggestOptions, "openWeb" | "oneList">;

export interface SuggestedDraft extends Omit<Suggestion, "policy"> {
  yaml: string;
}

/** The traffic that a form selects. Dates are UTC and inclusive. An empty value leaves that side open, or stands for all evals. */
export interface TrafficChoice {
  from: string;
  to: string;
  eval: string;
}

/** Splits a draft's faults into their lines and causes. */
export function draftFaults(message: string): { line: number | null; cause: string }[] {
  return message.split("\n").map((fault) => {
    const [, line, cause = fault] = fault.startsWith(DRAFT_FILE) ? (/^[^:]*(?::(\d+))?: (.*)$/.exec(fault) ?? []) : [];
    return { line: line === undefined ? null : Number(line), cause };
  });
}

/** Windows PowerShell writes UTF-16 when it redirects `policy suggest` to a file. */
export function decodePolicyFile(bytes: Uint8Array): string {
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
}
