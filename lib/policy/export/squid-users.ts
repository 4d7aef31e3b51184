import { distinct } from "../../collections";
import { counted, shorten } from "../../text/printable";
import { evalByUserName } from "../user-pattern";
import type { ExportInput, KnownRun } from "./export-input";

type UsersInput = Pick<ExportInput, "policy" | "settings" | "knownRuns">;

/** Known runs whose user names the patterns would give to another eval, or to none. */
export function strayUsers(input: UsersInput): KnownRun[] {
  const evalOf = evalByUserName(input);
  const named = new Set(input.policy.evals.map(({ name }) => name));
  return input.knownRuns.filter((known) => evalOf(known.user) !== (named.has(known.eval) ? known.eval : null));
}

/** Squid knows a run only by its user name. Where that would go wrong, say so before the rules are loaded. */
export function userNameWarnings(input: UsersInput): string[] {
  const strays = strayUsers(input);
  if (!strays[0]) return [];
  const evals = distinct(strays.map((stray) => stray.eval)).sort();
  return [
    `User names such as ${shorten(strays[0].user, 60)} do not tell Squid their eval, for ${counted(evals.length, "eval")}: ` +
      `${shorten(evals.join(", "), 200)}. The rules name the runs that are known now, but a new one will not get its eval's ` +
      "rules. Give each eval a users pattern, set policy.eval_users, or suggest one list for all runs.",
  ];
}
