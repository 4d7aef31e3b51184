import type { Severity, Signal, SignalKind, Subject } from "../alert/alert";
import { topicOf } from "../alert/evidence";
import { isAtLeast } from "../triage/alert-record";
import { detectorOf } from "./registry";

/** A signal, with the day whose review raised it. */
export type DatedSignal = Signal & { day: number };

export const LONGEST_EPISODE_DAYS = 28;
const keyOf = ({ type, name }: Subject) => `${type} ${name}`;

/** Remembers what has been raised lately, so that a lasting cause gives a signal for each rise and not for each day. */
export class Episodes {
  readonly #byKind = new Map<SignalKind, Map<string, DatedSignal[]>>();
  readonly #byEndDay = new Map<number, DatedSignal[]>();
  readonly #topics = new WeakMap<Signal, string[]>();
  readonly #raised = new Map<string, Set<string>>();

  add(signal: DatedSignal): void {
    this.#topics.set(signal, signal.evidence.map(topicOf));
    const bySubject = this.#byKind.get(signal.kind) ?? new Map<string, DatedSignal[]>();
    this.#byKind.set(signal.kind, bySubject.set(keyOf(signal.subject), [...this.of(signal.kind, signal.subject), signal]));
    const endDay =
      signal.day +
      ((signal.severity === "critical" ? undefined : detectorOf(signal.kind).repeatsAfterDays) ?? LONGEST_EPISODE_DAYS);
    const ending = this.#byEndDay.get(endDay) ?? [];
    this.#byEndDay.set(endDay, ending);
    ending.push(signal);
  }

  /** Forgets the signals whose episodes are over by this day. */
  startDay(day: number): void {
    this.#raised.clear();
    for (const [endDay, signals] of this.#byEndDay) {
      if (endDay > day) continue;
      this.#byEndDay.delete(endDay);
      for (const signal of signals) {
        const rest = this.of(signal.kind, signal.subject).filter((other) => other !== signal);
        if (rest.length > 0) this.#byKind.get(signal.kind)?.set(keyOf(signal.subject), rest);
        else this.#byKind.get(signal.kind)?.delete(keyOf(signal.subject));
      }
    }
  }

  of(kind: SignalKind, subject: Subject): DatedSignal[] {
    return this.#byKind.get(kind)?.get(keyOf(subject)) ?? [];
  }

  raised(kind: SignalKind, severity: Severity, type: Subject["type"]): ReadonlySet<string> {
    const key = `${kind} ${severity} ${type}`;
    let names = this.#raised.get(key);
    if (!names) {
      const signals = [...(this.#byKind.get(kind)?.values() ?? [])].flat();
      names = new Set(
        signals
          .filter((signal) => signal.subject.type === type && isAtLeast(signal.severity, severity))
          .map(({ subject }) => subject.name),
      );
      this.#raised.set(key, names);
    }
    return names;
  }

  /** A signal is news unless the episode's signals of its severity or above select the same events, and name the same domains. */
  isNews(signal: Signal): boolean {
    const peers = this.of(signal.kind, signal.subject).filter((earlier) => isAtLeast(earlier.severity, signal.severity));
    return (
      peers.length === 0 ||
      signal.domains.some((name) => !peers.some((peer) => peer.domains.includes(name))) ||
      signal.evidence.map(topicOf).some((topic) => !peers.some((peer) => this.#topics.get(peer)?.includes(topic)))
    );
  }
}
