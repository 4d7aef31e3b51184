import { desc, eq } from "drizzle-orm";
import { InputError } from "../../lib/errors";
import { blindSpotItems } from "../../lib/review/blind-spots";
import type { ListedSignOff, SignOff, WeekReport } from "../../lib/review/week-report";
import { describeChange, WEEK_MS } from "../../lib/review/weeks";
import type { Period } from "../../lib/time/periods";
import { historyOf } from "../../lib/view/history";
import { reviews } from "../schema/reviews";
import type { Actor } from "../triage/history";
import type { Workspace } from "../workspace";
import { weekReport } from "./week-report";
import { weekStamps } from "./week-stamps";

export interface SignOffRequest {
  week: Period;
  note: string | null;
  acceptedBlindSpots: readonly string[];
}

const SIGNED = {
  id: reviews.id,
  weekStartMs: reviews.weekStartMs,
  author: reviews.author,
  signedMs: reviews.signedMs,
  note: reviews.note,
  acceptedBlindSpots: reviews.acceptedBlindSpots,
};

/** Records the week as it stands, and gives the record's id. */
export async function signOff(workspace: Workspace, request: SignOffRequest, { author, nowMs }: Actor): Promise<number> {
  const logs = historyOf(await workspace.store.days(), nowMs);
  if (!logs) throw new InputError("There are no logs to review yet.");
  if (request.week.fromMs > Math.max(nowMs, logs.toMs - 1)) throw new InputError("That week has not begun.");

  const report = await weekReport(workspace, request.week, logs, nowMs);
  const acceptedBlindSpots = blindSpotItems(report.coverage)
    .map(({ key }) => key)
    .filter((key) => request.acceptedBlindSpots.includes(key));
  const signed = { weekStartMs: request.week.fromMs, author, signedMs: nowMs, note: request.note, acceptedBlindSpots };
  return workspace.db
    .insert(reviews)
    .values({ ...signed, report, stamp: report.stamp, openAlerts: report.open.length })
    .returning({ id: reviews.id })
    .get().id;
}

/** The latest week first, and within a week the latest sign-off. */
export async function listSignOffs(workspace: Workspace): Promise<ListedSignOff[]> {
  const rows = workspace.db
    .select({ signed: SIGNED, stamp: reviews.stamp, open: reviews.openAlerts })
    .from(reviews)
    .orderBy(desc(reviews.weekStartMs), desc(reviews.id))
    .all();
  const [latest, earliest] = [rows[0], rows.at(-1)];
  if (!latest || !earliest) return [];
  const stampOf = await weekStamps(workspace, { fromMs: earliest.signed.weekStartMs, toMs: latest.signed.weekStartMs + WEEK_MS });
  return rows.map(({ signed, stamp, open }) => ({ ...signed, open, change: describeChange(stamp, stampOf(signed.weekStartMs)) }));
}

export async function findSignOff(workspace: Workspace, id: number): Promise<{ signed: SignOff; report: WeekReport } | null> {
  const row = workspace.db.select({ signed: SIGNED, report: reviews.report }).from(reviews).where(eq(reviews.id, id)).get();
  if (!row) return null;
  const { report, signed } = row;
  const stampOf = await weekStamps(workspace, report.week);
  return { report, signed: { ...signed, change: describeChange(report.stamp, stampOf(signed.weekStartMs)) } };
}
