import { z } from "zod";
import type { Signal } from "../alert/alert";
import { distinct, groupBy, sumOf } from "../collections";
import { endOf } from "../event/event";
import { formatBytes } from "../format/numbers";
import type { Row } from "../store/query";
import { scanPages } from "../store/scan-all";
import { periodOfDays } from "../time/periods";
import type { DayUnderReview, Detector } from "./detector";
import { domainSignal, evalsOf, nameActor } from "./signal";

const BASELINE_DAYS = 28;
/** An upload must also be this many times the mean of the destination's heaviest day, which a weekly job may set. */
const OVER_HEAVIEST_DAY = 3;

type UploadDay = Row<"destination", "bytesSent" | "actors" | "requests" | "sentUnknown">;

const settingsSchema = z
  .strictObject({ min_megabytes: z.number().positive().default(5), min_ratio: z.number().min(1).default(20) })
  .prefault({});

export const upload: Detector<"upload", typeof settingsSchema> = {
  kind: "upload",
  label: "Large upload",
  title: ({ name }) => `A run sent ${name} far more than is usual`,
  version: 1,
  settings: settingsSchema,
  waitsForLearning: true,
  detect: detectUploads,
};

async function detectUploads(review: DayUnderReview): Promise<Signal[]> {
  const { reader, day, activeDays, settings } = review;
  const { min_megabytes, min_ratio } = settings.detection.upload;
  const minBytes = min_megabytes * 1e6;
  const heavy = review.destinations.filter(({ bytesSent }) => (bytesSent ?? 0) >= minBytes);
  if (heavy.length === 0) return [];

  const earlier = await reader.aggregate({
    filter: {
      ...periodOfDays(activeDays.slice(-BASELINE_DAYS)[0] ?? day, day - 1),
      destinations: heavy.map(({ destination }) => destination),
    },
    by: ["destination", "dayMs"],
    measures: ["bytesSent", "actors", "requests", "sentUnknown"],
  });
  const daysOf = groupBy(earlier, ({ destination }) => destination);
  const signals: Signal[] = [];
  for (const { destination, bytesSent } of heavy) {
    const usual = usualUploads(daysOf.get(destination) ?? []);
    const limit = usual && Math.max(minBytes, min_ratio * usual.perRun, OVER_HEAVIEST_DAY * usual.heaviestPerRun);
    if (usual && limit && (bytesSent ?? 0) >= limit)
      signals.push(...(await uploadsOver(review, destination, limit, usual.perRun)));
  }
  return signals;
}

/** Null for a destination in regular use whose upload sizes have only just begun to be logged. */
function usualUploads(days: UploadDay[]): { perRun: number; heaviestPerRun: number } | null {
  const measured = days.filter(({ requests, sentUnknown }) => sentUnknown * 2 < requests);
  if (measured.length === 0 && days.length > 2) return null;
  return {
    perRun:
      sumOf(measured, ({ bytesSent }) => bytesSent ?? 0) /
      Math.max(
        1,
        sumOf(measured, ({ actors }) => actors),
      ),
    heaviestPerRun: Math.max(0, ...measured.map(({ bytesSent, actors }) => (bytesSent ?? 0) / Math.max(1, actors))),
  };
}

/** It fires on the first run to pass the limit, and its evidence holds what all that passed it sent that day. */
async function uploadsOver(
  { reader, period }: DayUnderReview,
  destination: string,
  limit: number,
  usual: number,
): Promise<Signal[]> {
  const filter = { ...period, destinations: [destination], decisions: ["allowed", "failed"] } as const;
  const senders = await reader.aggregate({
    filter,
    by: ["actor"],
    measures: ["bytesSent"],
    having: { bytesSent: { min: limit } },
  });
  const actors = senders.every(({ actor }) => actor !== null) ? distinct(senders.map(({ actor }) => actor)).sort() : undefined;
  const signals: Signal[] = [];
  for (const { actor } of senders) {
    let [bytes, sinceMs, atMs] = [0, Number.POSITIVE_INFINITY, 0];
    reading: for await (const page of scanPages(reader, { ...filter, actors: actor === null ? undefined : [actor] })) {
      for (const event of page) {
        bytes += event.bytesSent ?? 0;
        [sinceMs, atMs] = [Math.min(sinceMs, event.timeMs), Math.max(atMs, endOf(event))];
        if (bytes < limit) continue;
        const comparison =
          usual > 0
            ? `a run usually sends it ${formatBytes(usual)} a day`
            : `no upload to it was logged in ${BASELINE_DAYS} days`;
        signals.push(
          domainSignal(destination, {
            kind: "upload",
            severity: "medium",
            atMs,
            sinceMs,
            summary: `${nameActor(event)} sent ${formatBytes(bytes)}; ${comparison}.`,
            numbers: { runs: 1, bytes_sent: bytes, usual_bytes_per_run: Math.round(usual), threshold_bytes: Math.round(limit) },
            evals: evalsOf([event]),
            evidence: [{ type: "events", where: { ...filter, actors } }],
          }),
        );
        break reading;
      }
    }
  }
  return signals.sort((a, b) => a.atMs - b.atMs).slice(0, 1);
}
