import type { SignalKind } from "../detectors/registry";
import { hash53 } from "../event/hash";
import type { EvidencePart } from "./evidence";

export type { SignalKind };

export const SEVERITIES = ["low", "medium", "high", "critical"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const ALERT_STATES = ["new", "investigating", "expected", "false_positive", "incident", "closed"] as const;
export type AlertState = (typeof ALERT_STATES)[number];

/** What an alert is about: a domain, an eval's launch or a source. */
export interface Subject {
  type: "domain" | "eval" | "source";
  name: string;
}

/** One detector's finding. */
export interface Signal {
  subject: Subject;
  kind: SignalKind;
  severity: Severity;
  /** The log time by which the evidence sufficed for this severity. */
  atMs: number;
  /** The log time at which that evidence starts. */
  sinceMs: number;
  summary: string;
  /** The figures that made it fire, by snake_case name. */
  numbers: Record<string, number>;
  /** Domains involved besides the subject: a relay, or the domains that a new eval brought. */
  domains: string[];
  /** The evals of the runs behind it, where all are known. */
  evals: string[];
  /** The resources behind it, where it is about some. */
  resources: string[];
  /** Its events, those after it fired too. Empty where it is about no event, as a source's silence is. */
  evidence: EvidencePart[];
}

export function severityRank(severity: Severity): number {
  return SEVERITIES.indexOf(severity);
}

/** The same on every installation and after every re-ingest, so that links and decisions stay valid. */
export function alertIdOf(subject: Subject): string {
  return hash53(`${subject.type}:${subject.name}`).toString(36).padStart(11, "0");
}
