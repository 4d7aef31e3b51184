import { groupBy } from "../../collections";
import { shorten } from "../../text/printable";
import { isoTime } from "../../time/periods";
import { coversEverything } from "../evaluate";
import { ANYWHERE, domainRule, type Permissions, sectionsFor, unknownMethodWarnings } from "../policy";
import { parseRule, READ_METHODS, type Rule } from "../rule";
import { DOT_SEGMENT, targetPatterns } from "../target-pattern";
import { type EvalUsers, evalUsers, userRegex } from "../user-pattern";
import { comment, commentList } from "./comment";
import type { Exported, ExportInput, KnownRun } from "./export-input";
import { COMMON_SAVE } from "./get-writes";
import { SquidAcls } from "./squid-acls";
import { strayUsers, userNameWarnings } from "./squid-users";

const USAGE =
  "Squid rules from Egresscope. Include this file after auth_param and after your own deny rules (ports, internal " +
  "addresses), in place of your allow rules. It ends by denying everything else.";

export const SQUID_LIMITS = [
  "Methods, paths and GET writes inside a tunnel. Without ssl_bump, a host that may be read over HTTPS can be written to.",
  "A GET write in a shape that is neither common nor seen in the logs before this export.",
  "Tunnels that are already open. Neither a stopped run's nor any other is closed when these rules are loaded.",
  "Traffic that goes around the proxy, and destinations that are reached through an allowed relay or by their address.",
];

/** A name that can be listed as it is. `REQUIRED` is Squid's word for every user. */
const PLAIN_USER = /^(?!REQUIRED$)\w[\w.@+=/-]{0,99}$/i;

/** The ACLs that stand for one section of a policy. Null where it has no such entries. */
interface SectionAcls {
  deny: string | null;
  tunnel: string | null;
  read: string | null;
  write: string | null;
}

export function squidFragment(input: ExportInput): Exported {
  const { policy } = input;
  const acls = new SquidAcls();
  const warnings = [
    ...unknownMethodWarnings(policy),
    ...userNameWarnings(input),
    ...stopWarnings(input),
    ...expiryWarnings(input),
    ...getWriteWarnings(input),
  ];
  const blocks = [
    [...comment(USAGE), ...commentList("Squid cannot enforce:", SQUID_LIMITS), ...commentList("Warnings:", warnings)],
  ];
  const block = (title: string, rules: string[]) => {
    const lines = [...acls.take(), ...rules];
    if (lines.length > 0) blocks.push([...comment(title), ...lines]);
  };

  const authenticated = acls.define("authenticated", "proxy_auth", [["REQUIRED"]]);
  block("Every request names its run, and capitals count in that name.", [
    "auth_param basic casesensitive on",
    ...access("deny", `!${authenticated}`),
  ]);
  block("Stopped runs. The final `all` makes the answer 403 rather than 407.", stopRules(acls, input));

  const connect = acls.define("connect", "method", [["CONNECT"]]);
  const reading = readingAcl(acls, input);
  block("A read is a read method in a request that does not look like a write by GET.", []);

  const decided = (kind: string) =>
    input.decisions.filter(({ decision }) => decision === kind).map(({ domain }) => domainRule(domain));
  const refused = decided("refused").length > 0 ? acls.hosts("writes_refused", decided("refused")) : null;
  const approved = decided("approved").length > 0 ? acls.hosts("writes_approved", decided("approved")) : null;
  block("Reviewers' decisions on writes.", access("deny", refused, `!${connect}`, `!${reading}`));

  const compiled = new Map([[policy.default, sectionAcls(acls, "default", policy.default)]]);
  block("The default.", []);

  const rulesFor = (users: string[], sections: Permissions[]) => {
    const parts = sections.flatMap((section) => compiled.get(section) ?? []);
    return [
      ...parts.flatMap(({ deny }) => access("deny", ...users, deny)),
      ...parts.flatMap(({ tunnel }) => access("allow", ...users, connect, tunnel)),
      ...parts.flatMap(({ read }) => access("allow", ...users, reading, read)),
      ...[...parts.map(({ write }) => write), approved].flatMap((write) => access("allow", ...users, write)),
      ...access("deny", ...users, "all"),
    ];
  };
  const strays = strayUsers(input);
  for (const ofEval of evalUsers(input)) {
    const { section } = ofEval;
    const hint = section.name.slice(0, 24);
    const users = usersAcl(acls, hint, ofEval, strays);
    compiled.set(section, sectionAcls(acls, hint, section));
    block(`The eval ${section.name}.`, rulesFor([users], sectionsFor(policy, section.name)));
  }
  block("Every other run.", rulesFor([], [policy.default]));

  return { text: `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`, warnings };
}

/** An `http_access` line, or none if one of its lists is empty. */
function access(action: "allow" | "deny", ...conditions: (string | null)[]): string[] {
  return conditions.includes(null) ? [] : [`http_access ${action} ${conditions.join(" ")}`];
}

function eachOnALine(values: readonly string[]): string[][] {
  return [...new Set(values)].map((value) => [value]);
}

function stopWarnings({ stoppedRuns, settings }: ExportInput): string[] {
  const unnamed = stoppedRuns.filter(({ user }) => user === null).map(({ run }) => run);
  if (unnamed.length === 0 || settings.policy.run_user !== "{run}") return [];
  return [
    `No stored request shows that these stopped runs have a user name of their own: ${shorten(unnamed.join(", "), 200)}. Set policy.run_user.`,
  ];
}

function expiryWarnings({ decisions }: ExportInput): string[] {
  const firstMs = Math.min(...decisions.map(({ expiresMs }) => expiresMs ?? Number.POSITIVE_INFINITY));
  if (!Number.isFinite(firstMs)) return [];
  return [
    `A decision on writes expires at ${isoTime(firstMs)}. Squid keeps to it until the rules are exported and loaded again.`,
  ];
}

function getWriteWarnings({ getWrites: { uncovered } }: ExportInput): string[] {
  if (uncovered.length === 0) return [];
  const domains = shorten(uncovered.join(", "), 200);
  return [`Some GET writes to ${domains} are too long or too varied for a pattern. Only a deny entry stops them all.`];
}

function stopRules(acls: SquidAcls, { stoppedRuns, settings }: ExportInput): string[] {
  if (stoppedRuns.length === 0) return [];
  const users = stoppedRuns.map(({ run, user }) =>
    user === null ? userRegex(settings.policy.run_user, run) : userRegex("{run}", user),
  );
  const byHeader = stoppedRuns
    .map(({ run }) => userRegex("{run}", run))
    .sort()
    .map((name) => [settings.runs.header, name]);
  return [
    ...access("deny", acls.define("stopped", "proxy_auth_regex", eachOnALine(users.sort())), "all"),
    ...access("deny", acls.define("stopped_header", "req_header", byHeader), "all"),
  ];
}

/** An eval's runs: those that match its patterns, corrected by what is known of the runs themselves. */
function usersAcl(acls: SquidAcls, hint: string, { section, regexes, fits }: EvalUsers, strays: KnownRun[]): string {
  const pattern = acls.define(`${hint}_users`, "proxy_auth_regex -i", eachOnALine(regexes));
  const usersOf = (some: KnownRun[]) => some.map(({ user }) => user);
  const own = namedUsers(acls, `${hint}_known_runs`, usersOf(strays.filter((stray) => stray.eval === section.name)));
  const misfits = strays.filter((stray) => stray.eval !== section.name && fits(stray.user));
  const foreign = namedUsers(acls, `${hint}_other_runs`, usersOf(misfits));
  const alternatives = [[pattern, ...foreign.map((name) => `!${name}`)], ...own.map((name) => [name])];
  return acls.anyOf(`${hint}_runs`, alternatives) ?? pattern;
}

/** ACLs for exactly these users. There is no `-i`: `code-2` is not `Code-2`, and with it Squid 6 matches no name with a capital. */
function namedUsers(acls: SquidAcls, hint: string, users: string[]): string[] {
  const plain = users.filter((user) => PLAIN_USER.test(user)).sort();
  const odd = users.filter((user) => !PLAIN_USER.test(user)).map((user) => userRegex("{run}", user));
  return [
    ...(plain.length > 0 ? [acls.list(hint, "proxy_auth", plain)] : []),
    ...(odd.length > 0 ? [acls.define(hint, "proxy_auth_regex", eachOnALine(odd.sort()))] : []),
  ];
}

function readingAcl(acls: SquidAcls, { getWrites }: ExportInput): string {
  const method = acls.define("read_method", "method", [READ_METHODS]);
  const alternatives = [COMMON_SAVE, ...getWrites.shapes].map(({ hosts, patterns }) => [
    ...(hosts ? [acls.hosts("get_write_hosts", hosts)] : []),
    ...patterns.map((pattern) => acls.define("get_write_mark", "urlpath_regex -i", [[pattern]])),
  ]);
  return acls.define("reading", "all-of", [[method, `!${acls.define("get_write", "all-of", alternatives)}`]]);
}

function sectionAcls(acls: SquidAcls, hint: string, section: Permissions): SectionAcls {
  const write = section.write.map(parseRule);
  const deny = ruleAcl(acls, `${hint}_deny`, section.deny.map(parseRule), "deny");
  if (section.read === ANYWHERE)
    return { deny, tunnel: "all", read: "all", write: ruleAcl(acls, `${hint}_write`, write, "allow") };

  const readable = [...section.read.map(parseRule), ...write.map((rule) => ({ ...rule, methods: [] }))];
  const read = ruleAcl(acls, `${hint}_read`, readable, "allow");
  // A tunnel names only its host. It must open for Squid to bump it and see the paths inside.
  const tunnel = readable.every(coversEverything) ? read : acls.hosts(`${hint}_tunnel`, readable);
  return { deny, tunnel, read, write: ruleAcl(acls, `${hint}_write`, write, "allow") };
}

/** Rules that differ only in their hosts share one list of hosts. */
function ruleAcl(acls: SquidAcls, hint: string, rules: Rule[], action: "allow" | "deny"): string | null {
  const groups = groupBy(rules, ({ methods, target }) => `${methods} ${target}`);
  const alternatives = [...groups.values()].flatMap((hosts) => {
    const { methods = [], target } = hosts[0] ?? {};
    const where = [acls.hosts(`${hint}_hosts`, hosts)];
    if (methods.length > 0) where.push(acls.define(methods.join("_").slice(0, 24), "method", [methods]));
    if (!target) return [where];
    const type = action === "deny" ? "urlpath_regex -i" : "urlpath_regex";
    const marks = targetPatterns(target).map((pattern) => acls.define(`${hint}_path`, type, [[pattern]]));
    const hidden = acls.define("dot_segment", "urlpath_regex", [[DOT_SEGMENT]]);
    if (action === "allow") return [[...where, ...marks, `!${hidden}`]];
    return [
      [...where, ...marks],
      [...where, hidden],
    ];
  });
  return acls.anyOf(hint, [...new Map(alternatives.map((names) => [names.join(), names])).values()]);
}
