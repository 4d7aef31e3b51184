import type { Severity, Signal, SignalKind, Subject } from "../alert/alert";
import type { Settings } from "../settings/settings";
import type { EventReader } from "../store/event-store";
import type { Period } from "../time/periods";
import type { DestinationToday, History } from "./history";

/** One day to judge. A detector must use nothing later than a signal's own time to raise it. */
export interface DayUnderReview {
  day: number;
  period: Period;
  reader: EventReader;
  settings: Settings;
  /** The whole day's totals by destination. They may rule one out, but only events up to a signal's time may raise it. */
  destinations: DestinationToday[];
  history: History;
  /** The earlier days on which the fleet was active, oldest first, as far back as any baseline reaches. */
  activeDays: number[];
  /** Too few such days lie behind this one to call anything unusual. */
  isLearning: boolean;
  /** The subjects that already have a running episode of this kind at this severity or above, so that work on them can be skipped. */
  raised(kind: SignalKind, severity: Severity, type?: Subject["type"]): ReadonlySet<string>;
  /** The signals of a subject's running episode, from earlier days. */
  episode(kind: SignalKind, name: string, type?: Subject["type"]): readonly Signal[];
}

/**
 * Gives a day's signals. It may repeat what earlier days raised: within an episode, a signal is kept only where it raises the
 * severity of its subject and kind, or names something new.
 */
export type Detector = (review: DayUnderReview) => Promise<Signal[]>;
