import { formatCount, formatShare } from "../format/numbers";
import { SNIPPETS } from "../proxy/snippets";
import type { Row } from "../store/query";
import { counted, shorten } from "../text/printable";
import { isoTime } from "../time/periods";
import { BLIND_SPOT_ADVICE, type BlindSpotKind } from "./blind-spots";
import { blindSpotShares, type CoverageRow } from "./coverage";

export interface Problem {
  finding: string;
  remedy: string;
  /** Configuration or a command to copy. */
  setting: string;
}

/** One of `doctor`'s questions, with its answer. */
export interface Diagnosis {
  check: "urls" | "runs" | "certificate";
  question: string;
  outcome: "ok" | "problem" | "cannot_tell";
  summary: string;
  problems: Problem[];
}

export interface TrafficFacts {
  /** The requests that got through. */
  rows: readonly CoverageRow[];
  /** The handshakes that a client broke off, the most first. */
  rejections: readonly Row<"actor" | "host", "events" | "lastMs">[];
  /** A log that would show such a handshake has a request from inside TLS. */
  opensTls: boolean;
}

const NAMED = 5;

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

function someOf(names: string[]): string {
  const all = [...new Set(names)].map((name) => shorten(name, 80));
  return all.length > NAMED ? `${all.slice(0, NAMED).join(", ")} and ${counted(all.length - NAMED, "other")}` : all.join(", ");
}

export function diagnose(facts: TrafficFacts): Diagnosis[] {
  const urlSpots: BlindSpotKind[] = ["tunnel", "stripped_query", "flow", "unknown_address"];
  return [
    { check: "urls", question: "Are URLs visible?", ...blindSpotAnswer(facts.rows, urlSpots, "a whole URL") },
    { check: "runs", question: "Are runs identified?", ...blindSpotAnswer(facts.rows, ["no_run"], "a run") },
    { check: "certificate", question: "Do clients trust the proxy's CA?", ...certificateAnswer(facts) },
  ];
}

type Answer = Omit<Diagnosis, "check" | "question">;

function blindSpotAnswer(rows: readonly CoverageRow[], kinds: BlindSpotKind[], what: string): Answer {
  const total = sum(rows.map(({ requests }) => requests));
  if (total === 0) return { outcome: "cannot_tell", summary: "No request got through.", problems: [] };
  const spots = blindSpotShares(rows).filter(({ kind, requests }) => kinds.includes(kind) && requests > 0);
  const lacking = sum(spots.map(({ requests }) => requests));
  return {
    outcome: lacking > 0 ? "problem" : "ok",
    summary: `Requests with ${what}: ${formatShare(total - lacking, total)} of ${formatCount(total)}.`,
    problems: spots.map(({ kind, requests, sources }) => {
      const { label, hides, remedy, setting } = BLIND_SPOT_ADVICE[kind];
      const from = someOf(sources.map(({ source }) => source));
      return { finding: `${label}: ${counted(requests, "request")}, from ${from}. ${hides}`, remedy, setting };
    }),
  };
}

function certificateAnswer({ rejections, opensTls }: TrafficFacts): Answer {
  if (rejections.length === 0) {
    return opensTls
      ? { outcome: "ok", summary: "No client rejected it.", problems: [] }
      : { outcome: "cannot_tell", summary: "No Squid log in the egress format shows TLS being opened.", problems: [] };
  }
  const lastMs = rejections.reduce((last, row) => Math.max(last, row.lastMs ?? 0), 0);
  const who = someOf(rejections.map(({ actor }) => actor ?? "an unknown client"));
  return {
    outcome: "problem",
    summary: `Clients rejected it in ${counted(sum(rejections.map(({ events }) => events)), "handshake")}, last at ${isoTime(lastMs)}.`,
    problems: [
      {
        finding: `By ${who}, on the way to ${someOf(rejections.map(({ host }) => host))}. No request was sent.`,
        remedy:
          "Add sandbox/ca.pem from the proxy's folder to the store of any program that keeps its own, such as Java or a browser. " +
          "Give the others the run's environment, with --files if the sandbox has that folder elsewhere:",
        setting: SNIPPETS.enterRun,
      },
    ],
  };
}
