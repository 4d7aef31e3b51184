import { columnsOf, csvText } from "../export/csv";
import { formatExact, formatShare } from "../format/numbers";
import { counted, printable } from "../text/printable";
import { BREACH_LABELS } from "./evaluate";
import type { BlockedActor, BlockedDestination, Replay } from "./replay";

const ROWS_SHOWN = 20;

/** A replay for a terminal. */
export function replayText(replay: Replay): string {
  const { requests, blocked, unseen, allowed, newlyAllowed } = replay;
  const share = (part: number) => `${formatExact(part)} (${formatShare(part, requests)})`;
  const blocks = [
    [
      `Of ${counted(requests, "request")} that the network let through:`,
      `  would be blocked  ${share(blocked)}`,
      `  cannot be judged  ${share(unseen)}`,
      `  would be allowed  ${share(allowed)}`,
      ...(newlyAllowed > 0 ? [`It would also let through ${counted(newlyAllowed, "request")} that the network denied.`] : []),
    ],
    table("Blocked, by destination", replay.destinations, ({ domain, actors, reasons }) => [
      domain,
      `${counted(actors, "run")}; ${reasons.map((reason) => BREACH_LABELS[reason]).join(", ")}`,
    ]),
    table("Blocked, by run", replay.actors, ({ actor, isClient, eval: evalName, domains }) => [
      actor === null ? "not logged" : `${isClient ? "client " : ""}${actor}`,
      `${counted(domains, "domain")}${evalName === null ? "" : `; ${evalName}`}`,
    ]),
    table(
      "Cannot be judged: the host is allowed, but the log hides what was done there",
      replay.unseenDestinations,
      ({ domain }) => [domain, ""],
    ),
  ];
  const paragraphs = blocks.filter((lines) => lines.length > 0).map((lines) => lines.map(printable).join("\n"));
  return `${paragraphs.join("\n\n")}\n`;
}

function table<Row extends { requests: number }>(title: string, rows: Row[], cells: (row: Row) => [string, string]): string[] {
  if (rows.length === 0) return [];
  const shown = rows.slice(0, ROWS_SHOWN).map((row) => [formatExact(row.requests), ...cells(row)] as const);
  const width = (column: 0 | 1) => Math.max(...shown.map((row) => row[column].length));
  return [
    title,
    ...shown.map(([count, name, detail]) => `  ${count.padStart(width(0))}  ${name.padEnd(width(1))}  ${detail}`.trimEnd()),
    ...(rows.length > ROWS_SHOWN ? [`  and ${formatExact(rows.length - ROWS_SHOWN)} more; --json lists all`] : []),
  ];
}

const DESTINATION_COLUMNS = columnsOf<BlockedDestination>({
  domain: (row) => row.domain,
  requests: (row) => row.requests,
  runs: (row) => row.actors,
  reasons: (row) => row.reasons.join(" "),
});

const RUN_COLUMNS = columnsOf<BlockedActor>({
  run: (row) => (row.isClient ? null : row.actor),
  client: (row) => (row.isClient ? row.actor : null),
  eval: (row) => row.eval,
  requests: (row) => row.requests,
  domains: (row) => row.domains,
});

export function replayCsv(replay: Replay, rows: "destinations" | "runs"): string {
  return rows === "runs" ? csvText(RUN_COLUMNS, replay.actors) : csvText(DESTINATION_COLUMNS, replay.destinations);
}

/** A replay in the spelling of the other JSON outputs. */
export function replayJson({ newlyAllowed, destinations, actors, unseenDestinations, ...totals }: Replay): object {
  return {
    ...totals,
    newly_allowed: newlyAllowed,
    blocked_destinations: destinations.map(({ actors: runs, ...destination }) => ({ ...destination, runs })),
    blocked_runs: actors.map((row) => Object.fromEntries(RUN_COLUMNS.map(({ name, value }) => [name, value(row)]))),
    unseen_destinations: unseenDestinations,
  };
}
