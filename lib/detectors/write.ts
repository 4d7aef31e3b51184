import { z } from "zod";
import { REASONS } from "../access/reasons";
import type { Signal } from "../alert/alert";
import { eventsSince } from "../alert/evidence";
import { distinct, groupBy } from "../collections";
import { endOf, type StoredEvent, WRITE_ACCESS, wasAccepted } from "../event/event";
import { scanAll } from "../store/scan-all";
import type { DayUnderReview, Detector } from "./detector";
import { domainSignal, evalsOf, nameActor, relaysOf } from "./signal";

const LOOKBACK_DAYS = 28;

const settingsSchema = z.strictObject({ all_to_inbox: z.boolean().default(false) }).prefault({});

export const write: Detector<"write", typeof settingsSchema> = {
  kind: "write",
  label: "New write",
  title: ({ name }) => `Runs have begun to write to ${name}`,
  version: 1,
  settings: settingsSchema,
  detect: detectWrites,
};

async function detectWrites(review: DayUnderReview): Promise<Signal[]> {
  const written = review.destinations.filter(({ writes, deniedWrites }) => writes + deniedWrites > 0);
  if (written.length === 0) return [];
  const firstDay = review.activeDays.slice(-LOOKBACK_DAYS)[0] ?? review.day;
  const seriesOf = await review.history.ofDestinations(written.map(({ destination }) => destination));
  const isFirst = (destination: string, measure: "writes" | "likelyWrites") =>
    !seriesOf(destination).some((row) => row[measure] > 0 && row.day >= firstDay && row.day < review.day);
  const byMethod = written.filter(({ destination }) => isFirst(destination, "writes"));
  // A site that takes forms all day is still news when it is first written to by GET.
  const byGet = written.filter(({ destination, likelyWrites }) => likelyWrites > 0 && isFirst(destination, "likelyWrites"));
  const getSignals = await Promise.all(byGet.map(({ destination }) => firstGetWrite(review, destination)));
  return [
    ...(await firstWrites(
      review,
      byMethod.map(({ destination }) => destination),
    )),
    ...getSignals.flat(),
    ...(await publishedPackages(
      review,
      written.map(({ destination }) => destination),
    )),
  ];
}

/** Anyone can install such a package, but its name is in the body. No download can meet it, and a registry is too busy for a dead drop. */
async function publishedPackages({ reader, period }: DayUnderReview, destinations: string[]): Promise<Signal[]> {
  const uploads = await scanAll(reader, {
    ...period,
    destinations,
    access: ["write"],
    reasons: [REASONS.publish],
    decisions: ["allowed", "failed"],
  });
  return [...groupBy(uploads, ({ destination }) => destination).values()].flatMap(([first]) =>
    first ? writeSignal(first, "sent a package to be published, under a name that the log does not show") : [],
  );
}

/** From rollups alone, since an open-web fleet may submit forms to thousands of new sites a day. */
async function firstWrites({ reader, period, settings }: DayUnderReview, destinations: string[]): Promise<Signal[]> {
  if (destinations.length === 0) return [];
  const rows = await reader.aggregate({
    filter: { ...period, destinations, access: WRITE_ACCESS },
    by: ["destination", "access", "method", "decision", "eval"],
    measures: ["firstMs"],
    orderBy: { key: "firstMs" },
  });
  const counted = rows.filter(({ access, decision }) => access === "write" || decision === "denied");
  return [...groupBy(counted, ({ destination, decision }) => `${decision === "denied"} ${destination}`).values()].flatMap(
    ([first]) => {
      if (!first) return [];
      const { destination, method, decision } = first;
      const isDenied = decision === "denied";
      return domainSignal(destination, {
        kind: "write",
        severity: settings.detection.write.all_to_inbox && !isDenied ? "medium" : "low",
        atMs: first.firstMs ?? period.fromMs,
        summary: `${isDenied ? "The proxy denied a first write" : "A first write"}${method ? ` by ${method}` : ""}; none in the ${LOOKBACK_DAYS} days before.`,
        numbers: { attempted: 1, denied: Number(isDenied) },
        evals: evalsOf([first]),
        evidence: [eventsSince(period.fromMs, { destinations: [destination], access: WRITE_ACCESS })],
      });
    },
  );
}

async function firstGetWrite({ reader, period }: DayUnderReview, destination: string): Promise<Signal[]> {
  const filter = { ...period, destinations: [destination], access: ["likely_write"], decisions: ["allowed", "failed"] } as const;
  const [first] = await reader.scan({ filter, limit: 1 });
  if (!first) return [];
  const reason = first.accessReason.charAt(0).toLowerCase() + first.accessReason.slice(1);
  return [writeSignal(first, `made a first write by ${first.method ?? "GET"} (${reason})`)];
}

function writeSignal(write: StoredEvent, deed: string): Signal {
  const isAccepted = wasAccepted(write);
  const answer = write.status === null ? "" : ` The site answered ${write.status}.`;
  return domainSignal(write.destination, {
    kind: "write",
    severity: "medium",
    atMs: endOf(write),
    sinceMs: write.timeMs,
    summary: `${nameActor(write)} ${deed}.${answer}`,
    numbers: { attempted: 1, denied: 0, accepted: Number(isAccepted), runs: 1 },
    domains: relaysOf([write]),
    evals: evalsOf([write]),
    resources: distinct([write.resource]),
    evidence: [eventsSince(write.timeMs, { destinations: [write.destination], access: [write.access] })],
  });
}
