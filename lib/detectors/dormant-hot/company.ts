import { distinct, groupBy } from "../../collections";
import { periodOfDays } from "../../time/periods";
import type { DayUnderReview } from "../detector";
import type { Surge } from "./surge";

/** Stands for the eval behind a group of destinations where no manifest names it. */
export const UNNAMED_EVAL = "(unnamed)";

const MIN_COMPANIONS = 3;
/** The part of a surge's runs that a companion must share. */
const MIN_SHARED = 0.15;
/** The part of a surge's runs that its companions must account for between them. */
const MIN_COVERED = 0.8;
/** A companion is about as busy as the surging destination, which the rare sites of one task's epochs are not. */
const MIN_RELATIVE_SIZE = 0.5;
/** Runs a day that a companion may have drawn before. */
const MAX_USUAL_RUNS = 0.25;

/**
 * Recognises a new eval without knowing any run's eval: nearly all of the surge's runs also went to several other destinations that
 * were just as unknown and are just as busy. The runs on a message board have nothing else unusual in common.
 */
export async function looksLikeNewEval({ reader, period }: DayUnderReview, destination: string, surge: Surge): Promise<boolean> {
  if (surge.visits.some((visit) => visit.eval !== null)) return false;
  const actors = distinct(surge.visits.map(({ actor }) => actor));
  const window = { fromMs: surge.visits[0]?.dayMs, toMs: period.toMs };
  const visitorsOf = async (selection: { actors: string[] } | { destinations: string[] }) => {
    const rows = await reader.aggregate({
      filter: { ...window, ...selection },
      by: ["destination", "actor"],
      measures: ["firstMs"],
    });
    const inTime = rows.filter((row) => row.destination !== destination && (row.firstMs ?? 0) <= surge.atMs);
    return groupBy(inTime, (row) => row.destination);
  };

  const shared = await visitorsOf({ actors });
  const candidates = [...shared].filter(([, rows]) => rows.length >= MIN_SHARED * actors.length).map(([name]) => name);
  if (candidates.length < MIN_COMPANIONS) return false;

  const { days } = surge.window.baseline.basis;
  const earlier = await reader.aggregate({
    filter: { ...periodOfDays(Math.min(...days), Math.max(...days)), destinations: candidates },
    by: ["destination"],
    measures: ["actors"],
  });
  const familiar = new Set(earlier.filter((row) => row.actors > MAX_USUAL_RUNS * days.size).map((row) => row.destination));
  const unknown = candidates.filter((name) => !familiar.has(name));
  if (unknown.length < MIN_COMPANIONS) return false;

  const companions = [...(await visitorsOf({ destinations: unknown }))].filter(
    ([, rows]) => rows.length >= MIN_RELATIVE_SIZE * actors.length,
  );
  const covered = distinct(companions.flatMap(([name]) => shared.get(name) ?? []).map(({ actor }) => actor));
  return companions.length >= MIN_COMPANIONS && covered.length >= MIN_COVERED * actors.length;
}
