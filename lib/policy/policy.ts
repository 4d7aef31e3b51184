import { getDomain } from "tldts";
import { methodFault, parseRule, type Rule } from "./rule";

export const ANYWHERE = "anywhere";

/** Names the default where an eval's name is expected. */
export const DEFAULT_SECTION = "default";

/** Entries are rules in their normal spelling. What may be written may also be read, and `deny` wins over both. */
export interface Permissions {
  read: typeof ANYWHERE | string[];
  write: string[];
  deny: string[];
}

export interface EvalPermissions extends Permissions {
  name: string;
  /** Whether the default applies as well. */
  inherit: boolean;
  /** Patterns for its runs' proxy user names, in place of the configured one. */
  users: string[];
}

export interface Policy {
  default: Permissions;
  evals: EvalPermissions[];
}

/** The domains on which a reviewer's decision stands. It applies to every eval, and comes before the policy's `write` lists. */
export interface WriteDecisions {
  approved: string[];
  refused: string[];
}

export const LISTS = ["read", "write", "deny"] as const;
export type ListName = (typeof LISTS)[number];

export const NO_PERMISSIONS: Permissions = { read: [], write: [], deny: [] };
export const NO_DECISIONS: WriteDecisions = { approved: [], refused: [] };

/** The sections that bind a run of this eval. */
export function sectionsFor(policy: Policy, evalName: string | null): Permissions[] {
  const own = policy.evals.find((section) => section.name === evalName);
  if (!own) return [policy.default];
  return own.inherit ? [policy.default, own] : [own];
}

/** A domain with all its hosts. An address or a public suffix stands only for itself. */
export function domainRule(domain: string): Rule {
  return { methods: [], host: domain, subdomains: getDomain(domain, { allowPrivateDomains: true }) !== null, target: "" };
}

/** For a stored version from before such entries were refused. */
export function unknownMethodWarnings(policy: Policy): string[] {
  const entries = [policy.default, ...policy.evals].flatMap(({ write, deny }) => [...write, ...deny]);
  return entries.flatMap((entry) => {
    const fault = methodFault(parseRule(entry));
    return fault ? `The entry "${entry}" does not do what it says: ${fault}. Adopt a mended policy.` : [];
  });
}
