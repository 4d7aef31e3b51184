import type { Severity, Signal } from "../alert/alert";
import { channelsIn } from "../alert/evidence";
import { channelOf } from "../channel/channel-name";

/** The channels that a reviewer or a receiver has seen, each with its severity at the time. */
export type SeenChannels = Record<string, Severity>;

type ChannelSignal = Pick<Signal, "severity" | "evidence">;

export function channelsSeenIn(signals: readonly ChannelSignal[]): SeenChannels {
  const named = signals.flatMap(({ severity, evidence }) => channelsIn(evidence).map((channel) => [channel, severity] as const));
  return Object.fromEntries(criticalLast(named));
}

/** Gives a way to tell what is news about a signal's channel. A signal that is about no channel has none. */
export function newsSince(seen: SeenChannels): (signal: ChannelSignal) => "another channel" | "critical" | null {
  const severityOf = new Map(criticalLast(Object.entries(seen)).map(([name, severity]) => [channelOf(name), severity]));
  return ({ severity, evidence }) => {
    const [channel] = channelsIn(evidence);
    if (channel === undefined) return null;
    if (severity === "critical" && severityOf.get(channel) !== "critical") return "critical";
    return severityOf.has(channel) ? null : "another channel";
  };
}

function criticalLast<Entry extends readonly [string, Severity]>(entries: Entry[]): Entry[] {
  return entries.sort((a, b) => Number(a[1] === "critical") - Number(b[1] === "critical"));
}
