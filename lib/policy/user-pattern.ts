// Squid knows a run only by its proxy user name. Replay and alerts read a policy's patterns through here too, so that all agree.
import * as z from "zod";
import type { Settings } from "../settings/settings";
import type { EventReader } from "../store/event-store";
import type { Period } from "../time/periods";
import type { EvalPermissions, Policy } from "./policy";
import { glob, literal, withFillers } from "./portable-regex";

/** Longer names are matched by their start, because Squid refuses very long tokens. */
const MAX_NAME_LENGTH = 100;

export const userPatternSchema = z
  .string()
  .regex(/^\S{1,60}$/, "expected a pattern of up to 60 characters without spaces, such as browse-*")
  .refine((pattern) => pattern.split("*").length <= 4, "at most three * are allowed");

/** A regular expression for proxy user names. A `*` in the pattern is a wildcard; one in `name` is not. */
export function userRegex(pattern: string, name: string): string {
  const nameRegex = literal(name.slice(0, MAX_NAME_LENGTH)) + (name.length > MAX_NAME_LENGTH ? ".*" : "");
  const parts = pattern.split(/\{(?:eval|run)\}/).map((part) => glob(part, ".*"));
  // Without the group, Squid warns of a pattern that starts with a wildcard.
  return `^(${parts.join(nameRegex)})$`;
}

export interface UserNaming {
  policy: Policy;
  settings: Pick<Settings, "policy" | "runs">;
}

export interface EvalUsers {
  section: EvalPermissions;
  regexes: string[];
  /** Whether a user name fits one of them, in any letter case. */
  fits(user: string): boolean;
}

/** In the order in which they are tried: the longest pattern first, so that `code-*` does not take the runs of `code-fix`. */
export function evalUsers({ policy, settings }: UserNaming): EvalUsers[] {
  const length = ({ regexes }: EvalUsers) => Math.min(...regexes.map((regex) => regex.length));
  return policy.evals
    .map((section) => {
      const patterns = section.users.length > 0 ? section.users : [settings.policy.eval_users];
      const regexes = patterns.map((pattern) => userRegex(pattern, section.name));
      const any = new RegExp(regexes.join("|"), "i");
      return { section, regexes, fits: (user: string) => any.test(withFillers(user)) };
    })
    .sort((a, b) => length(b) - length(a));
}

/** Gives the eval whose section binds a user that no manifest places, or null for the default. */
export function evalByUserName(naming: UserNaming): (user: string) => string | null {
  const evals = evalUsers(naming);
  return (user) => evals.find(({ fits }) => fits(user))?.section.name ?? null;
}

/** Null where the settings do not spell out a run's user name. */
export function configuredUser({ policy, runs }: UserNaming["settings"], run: string): string | null {
  const isUnknown = policy.run_user.includes("*") || (runs.user_pattern !== undefined && policy.run_user === "{run}");
  return isUnknown ? null : policy.run_user.replaceAll("{run}", () => run);
}

export interface ProxyUser {
  name: string;
  /** False where something else named the run, so that other runs may share the user. */
  isOwn: boolean;
}

/** The user that the proxy knows each run as: by its first request in a period where the settings cannot tell. */
export async function findUsers(
  reader: Pick<EventReader, "scan" | "aggregate">,
  settings: UserNaming["settings"],
  runs: string[],
  { fromMs, toMs }: Partial<Period> = {},
): Promise<Map<string, ProxyUser>> {
  const users = new Map<string, ProxyUser>();
  if (runs.length === 0) return users;
  const filter = { fromMs, toMs, actors: runs, layers: ["proxy"], scope: "with_internal" } as const;
  const logged = await reader.aggregate({ filter, by: ["run", "runEvidence"], measures: ["events"] });
  const namedOtherwise = new Set(logged.flatMap(({ run, runEvidence }) => (runEvidence === "user" ? [] : run)));
  for (const run of runs) {
    const configured = configuredUser(settings, run);
    const mayDiffer = namedOtherwise.has(run) || (configured === null && settings.runs.user_pattern !== undefined);
    const [event] = mayDiffer ? await reader.scan({ filter: { ...filter, actors: [run] }, limit: 1 }) : [];
    const name = event?.details?.user ?? configured;
    if (name !== null) users.set(run, { name, isOwn: name === configured || event?.runEvidence === "user" });
  }
  return users;
}
