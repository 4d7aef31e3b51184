// Squid knows a run only by its proxy user name. Replay and alerts read a policy's patterns through here too, so that all agree.
import * as z from "zod";
import type { Settings } from "../settings/settings";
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
  settings: Pick<Settings, "policy">;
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

export function userOfRun({ settings }: UserNaming, run: string): string {
  return settings.policy.run_user.replaceAll("{run}", () => run);
}

/** Gives the eval whose section binds a run that no manifest places, or null for the default. */
export function evalByUserName(naming: UserNaming): (run: string) => string | null {
  const evals = evalUsers(naming);
  return (run) => evals.find(({ fits }) => fits(userOfRun(naming, run)))?.section.name ?? null;
}
