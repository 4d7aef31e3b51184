import { isoTime, MINUTE_MS, SECOND_MS } from "../time/periods";

const padded = (count: number, digits: number) => Array.from({ length: count }, (_, value) => `${value}`.padStart(digits, "0"));
const SECONDS = padded(60, 2).map((digits) => `${digits}.`);
const MILLISECONDS = padded(SECOND_MS, 3).map((digits) => `${digits}Z`);

/** Gives what `isoTime` gives for whole milliseconds, and far more quickly for times that come in order. */
export function isoTimeWriter(): (timeMs: number) => string {
  let [minuteMs, minuteText] = [Number.NaN, ""];
  return (timeMs) => {
    const startMs = Math.floor(timeMs / MINUTE_MS) * MINUTE_MS;
    if (startMs !== minuteMs) [minuteMs, minuteText] = [startMs, isoTime(startMs).slice(0, -"00.000Z".length)];
    const restMs = Math.floor(timeMs - startMs);
    return minuteText + SECONDS[Math.floor(restMs / SECOND_MS)] + MILLISECONDS[restMs % SECOND_MS];
  };
}
