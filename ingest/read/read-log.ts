import type { EventKey } from "../../lib/event/event";
import type { Segment } from "../../lib/store/ledger";
import { formatNamed } from "../parsers/registry";
import { LineReader, type Parsed } from "./line-reader";
import type { ReadContext } from "./read-context";
import { type Recognition, recognise } from "./recognise";
import { SegmentChain } from "./segment-chain";
import { TextQueue } from "./text-queue";
import type { Chunks } from "./whole-lines";

export interface ReadingOptions {
  format?: string;
  squidLogformat?: string;
  source?: string;
  run?: string;
  timezone?: string;
}

export interface ReadJob extends ReadingOptions {
  /** Absolute, or `-`. */
  path: string;
  /** Leaves the file alone unless its start is in the ledger. */
  onlyIfKnown?: boolean;
}

export interface ReadBatch extends Omit<Parsed, "counts"> {
  segment: Segment;
  outgrown: { id: string; events: EventKey[] } | null;
}

export type ReadStep =
  | { type: "recognised"; format: string }
  | { type: "known"; records: number }
  | { type: "batch"; batch: ReadBatch }
  | { type: "paused" };

/** Large enough that commits are few, and small enough that each is short. */
const SEGMENT_BYTES = 6 * 1024 * 1024;
/** A file starts with smaller segments, so that its first events show soon. */
const FIRST_SEGMENT_BYTES = 512 * 1024;
/** Text is parsed in steps as it arrives. Held for a whole segment, its buffers would grow old and call for full collections. */
const STEP_BYTES = 256 * 1024;
const REPLAY_BYTES = 4 * 1024 * 1024;

/** Reads what the ledger lacks of one log, in batches that can each be committed whole. `warnings` may grow meanwhile. */
export async function* readLog(job: ReadJob, chunks: Chunks, warnings: string[], context: ReadContext): AsyncGenerator<ReadStep> {
  const queue = new TextQueue(chunks);
  try {
    const { settings, isInternal } = context.normaliser;
    const options = { squidLogformat: job.squidLogformat, timezone: job.timezone, settings, isInternal };
    const forced = job.format === undefined ? undefined : formatNamed(job.format);
    let recognition = await recognise(queue, options, forced);
    while (!recognition && !queue.hasEnded) {
      yield { type: "paused" };
      recognition = await recognise(queue, options, forced);
    }
    if (recognition) {
      const { format, unwrapper, head } = recognition;
      const stored = await context.store.segments(head);
      if (job.onlyIfKnown && stored.length === 0) return;
      yield { type: "recognised", format: format.name };

      const source = job.source ?? format.family;
      const origin = { source, path: job.path, flagRun: job.run };
      const reader = new LineReader(format.createParser(options), unwrapper, context.normaliser, origin);
      const chain = new SegmentChain(head, stored, queue);
      yield* skipStored(chain, reader, recognition, queue);
      yield* readNew(chain, reader, queue, warnings, { head, source, path: job.path, format: format.name });
    }
  } catch (error) {
    // Damage explains an unknown format better than the format's absence does.
    throw queue.failure ? queue.failure.error : error;
  } finally {
    await queue.close();
  }
  if (queue.failure) throw queue.failure.error;
}

async function* skipStored(
  chain: SegmentChain,
  reader: LineReader,
  { format }: Recognition,
  queue: TextQueue,
): AsyncGenerator<ReadStep> {
  const recent: { bytes: Buffer[]; endByte: number }[] = [];
  for (let match = await chain.takeStored(); match; match = await chain.takeStored()) {
    reader.linesRead += match.segment.lines;
    recent.push({ bytes: match.bytes, endByte: queue.offset });
    for (let oldest = recent[0]; oldest && oldest.endByte <= queue.offset - REPLAY_BYTES; oldest = recent[0]) {
      if (format.readsHeaders) reader.replay(oldest.bytes);
      recent.shift();
    }
    yield { type: "known", records: match.segment.counts.records };
  }
  if ((await queue.fill(1)) || !queue.hasEnded) for (const { bytes } of recent) reader.replay(bytes);
}

async function* readNew(
  chain: SegmentChain,
  reader: LineReader,
  queue: TextQueue,
  warnings: string[],
  origin: Pick<Segment, "head" | "source" | "path" | "format">,
): AsyncGenerator<ReadStep> {
  let startByte = queue.offset;
  let linesBefore = reader.linesRead;

  /** Parses whole lines up to the one in which `endByte` falls. False where the source ended or paused first. */
  async function readUpTo(endByte: number): Promise<boolean> {
    while (queue.offset < endByte) {
      const step = Math.min(STEP_BYTES, endByte - queue.offset);
      const isFull = await queue.fill(step);
      const length = queue.wholeLinesUpTo(step);
      reader.read(chain.takeNew(length));
      // Only a look ahead shows whether that was the last line, or whether one that is not whole is.
      if (!isFull || !(await queue.fill(length === 0 ? queue.length + 1 : 1))) return false;
    }
    return true;
  }

  /** Closes the segment of what was parsed since the last. */
  function batchOf(isProvisional: boolean): ReadStep {
    if (queue.hasEnded && queue.length === 0) reader.flush();
    for (const warning of warnings.splice(0)) reader.warn(warning);
    const { counts, ...parsed } = reader.take();
    const segment: Segment = {
      ...origin,
      startByte,
      endByte: queue.offset,
      // A segment without text carries only a warning, and must not pass for the one before it.
      id: queue.offset === startByte ? `${chain.id}!` : chain.id,
      lines: isProvisional ? 0 : reader.linesRead - linesBefore,
      counts,
      provisional: isProvisional ? parsed.events.map(({ timeMs, fingerprint }) => ({ timeMs, fingerprint })) : null,
      ingestedMs: Date.now(),
    };
    const outgrown = chain.outgrown && { id: chain.outgrown.id, events: chain.outgrown.provisional ?? [] };
    chain.outgrown = null;
    startByte = queue.offset;
    linesBefore = reader.linesRead;
    return { type: "batch", batch: { ...parsed, segment, outgrown } };
  }

  for (;;) {
    const isFull = await readUpTo(startByte + Math.min(SEGMENT_BYTES, FIRST_SEGMENT_BYTES + startByte));
    if (queue.offset > startByte) yield batchOf(false);
    else if (queue.hasEnded) break;
    if (!isFull && !queue.hasEnded) yield { type: "paused" };
  }
  if (queue.length > 0) {
    reader.read(chain.takeNew(queue.length));
    yield batchOf(true);
  }
  if (warnings.length > 0) yield batchOf(false);
}
