import { ANYWHERE, type EvalPermissions, LISTS, type Permissions, type Policy } from "./policy";

export interface PolicyChange {
  change: "added" | "removed";
  /** The eval, or null for the default. */
  section: string | null;
  key: string;
  entry: string;
}

/** Changes in meaning. Order, spelling and comments make none. */
export function diffPolicies(before: Policy | null, after: Policy | null): PolicyChange[] {
  const [old, now] = [factsOf(before), factsOf(after)];
  const only = (side: typeof old, other: typeof old, change: PolicyChange["change"]) =>
    [...side].filter(([id]) => !other.has(id)).map(([, fact]) => ({ change, ...fact }));
  const place = ({ section, key }: PolicyChange) => (section === null ? `0 ${key}` : `1 ${section}\n${key}`);
  return [...only(old, now, "removed"), ...only(now, old, "added")].sort((a, b) =>
    place(a) === place(b) ? 0 : place(a) < place(b) ? -1 : 1,
  );
}

function factsOf(policy: Policy | null): Map<string, Omit<PolicyChange, "change">> {
  const sections: (Permissions | EvalPermissions)[] = policy ? [policy.default, ...policy.evals] : [];
  const facts = sections.flatMap((section) => {
    const fact = (key: string) => (entry: string) => ({ section: "name" in section ? section.name : null, key, entry });
    const listed = LISTS.flatMap((list) => {
      const entries = section[list];
      return (entries === ANYWHERE ? [entries] : entries).map(fact(list));
    });
    if (!("name" in section)) return listed;
    return [...section.users.map(fact("users")), ...(section.inherit ? [] : [fact("inherit")("false")]), ...listed];
  });
  return new Map(facts.map((fact) => [JSON.stringify(fact), fact]));
}

/** The changes to one list of one section, with the first few spelled out. */
export interface ChangeGroup extends Pick<PolicyChange, "section" | "key"> {
  added: number;
  removed: number;
  first: Pick<PolicyChange, "change" | "entry">[];
}

export function groupChanges(changes: readonly PolicyChange[], shownPerGroup: number): ChangeGroup[] {
  const groups: ChangeGroup[] = [];
  for (const { section, key, change, entry } of changes) {
    let group = groups.at(-1);
    if (group?.section !== section || group.key !== key) {
      group = { section, key, added: 0, removed: 0, first: [] };
      groups.push(group);
    }
    // Each kind has its own allowance, so that a thousand removals cannot hide one addition.
    // A new write is always spelled out, because adopting it confirms it.
    if (++group[change] <= shownPerGroup || (key === "write" && change === "added")) group.first.push({ change, entry });
  }
  return groups;
}
