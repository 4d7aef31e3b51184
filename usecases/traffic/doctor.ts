import { REASONS } from "../../lib/access/reasons";
import { distinct } from "../../lib/collections";
import { type Diagnosis, diagnose } from "../../lib/coverage/diagnosis";
import { InputError } from "../../lib/errors";
import type { EventReader } from "../../lib/store/event-store";
import { DAY_MS, dayOf, type Period } from "../../lib/time/periods";

const DEFAULT_DAYS = 7;
/** How many of the latest requests are searched for one from inside TLS. */
const SAMPLE_SIZE = 5000;

/** What the stored logs cannot show: from `fromMs` on, or else in their last days. */
export async function doctor(
  reader: EventReader,
  fromMs: number | undefined,
  nowMs: number,
): Promise<{ period: Period; diagnoses: Diagnosis[] }> {
  const days = (await reader.days()).map(({ day }) => day);
  // A stray time in the future must not hide the real logs.
  const lastDay = days.findLast((day) => day <= dayOf(nowMs)) ?? days.at(-1);
  if (lastDay === undefined) {
    throw new InputError(
      "No events are stored yet. Read a log with `egresscope serve PATH`, or start with `egresscope proxy init DIR`.",
    );
  }
  const toMs = (lastDay + 1) * DAY_MS;
  const period = { fromMs: Math.min(fromMs ?? toMs - DEFAULT_DAYS * DAY_MS, toMs), toMs };
  const filter = { ...period, scope: "with_internal" } as const;
  const sources = distinct((await reader.files()).filter(({ format }) => format === "squid-egress").map(({ source }) => source));
  const [rows, rejections, latest] = await Promise.all([
    reader.aggregate({
      filter: { ...filter, decisions: ["allowed"], access: ["read", "write", "likely_write", "opaque"] },
      by: ["source", "blindSpot", "runEvidence"],
      measures: ["requests", "opaque", "sentUnknown"],
    }),
    reader.aggregate({
      filter: { ...filter, decisions: ["failed"], reasons: [REASONS.rejectedCertificate] },
      by: ["actor", "host"],
      measures: ["events", "lastMs"],
      orderBy: { key: "events", descending: true },
    }),
    reader.scan({ filter: { ...filter, sources, layers: ["proxy"] }, limit: SAMPLE_SIZE, newestFirst: true }),
  ]);
  const opensTls = latest.some(({ url, details }) => url?.startsWith("https:") && !details?.call?.absorbed?.suppliesUrl);
  return { period, diagnoses: diagnose({ rows, rejections, opensTls }) };
}
