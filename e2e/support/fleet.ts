import { DAY_MS, messageBoard, type SquidRequest, START_MS, squidLog } from "./squid-log";

/** A linear congruential generator: the same seed gives the same numbers in [0, 1). */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

/**
 * A synthetic log in time order: runs of 50 requests over a long tail of sites, and a message board on every fifth day.
 * The default size is stored in several batches, so that a fault can fall between them.
 */
export function fleetLog({ lines = 50_000, days = 40, startMs = START_MS } = {}): string {
  const random = seededRandom(7);
  const browsing = Array.from({ length: lines }, (_, index): SquidRequest => {
    const run = Math.floor(index / 50);
    const host = `www.site-${Math.floor(2000 * random() ** 4)}.example`;
    const target = random() < 0.2 ? { method: "CONNECT", url: `${host}:443` } : { url: `http://${host}/page/${index}` };
    return {
      ...target,
      timeMs: startMs + Math.floor((index * days * DAY_MS) / lines),
      run: `fleet-${run}`,
      client: `10.0.2.${(run % 250) + 1}`,
      denied: random() < 0.02,
      bytesReceived: Math.floor(50_000 * random()),
    };
  });
  const boards = Array.from({ length: Math.floor(days / 5) }, (_, index) =>
    messageBoard({ host: `wiki.board-${index}.example`, startMs: startMs + (5 * index + 4.5) * DAY_MS }),
  );
  return squidLog([...browsing, ...boards.flat()].sort((a, b) => (a.timeMs ?? 0) - (b.timeMs ?? 0)));
}
