import type { AlertState, Subject } from "../alert/alert";

export const STATE_LABELS: Record<AlertState, string> = {
  new: "New",
  investigating: "Investigating",
  expected: "Expected",
  false_positive: "False positive",
  incident: "Incident",
  closed: "Closed",
};

export function subjectLabel({ type, name }: Subject): string {
  return type === "domain" ? name : `${type === "eval" ? "Eval" : "Source"} ${name}`;
}
