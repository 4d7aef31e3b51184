// Reads one transcript against the ledger. Harnesses rewrite their files, so the ledger cannot go by bytes, as it does for logs.
// A segment here is a stretch of the file's requests, and its id is a digest of all requests up to its end:
//
//   - A file that has changed is read again from its start, and the stretches that the ledger has are passed over.
//   - The last segment is provisional. It holds the calls that still wait for a result, and the next reading replaces it.
//   - That segment's id is the file's version, so a file that has not changed is not read at all.
import type { Stats } from "node:fs";
import { isLoopback } from "../../lib/auth/addresses";
import { type EgressEvent, isWrite } from "../../lib/event/event";
import { hash53 } from "../../lib/event/hash";
import type { RunInfo } from "../../lib/run/run";
import { noCounts, type Segment } from "../../lib/store/ledger";
import { mergeRunInfo } from "../../lib/store/run-updates";
import type { ReadContext } from "../read/read-context";
import type { ReadJob, ReadStep } from "../read/read-log";
import { RemarkTally } from "../read/remark-tally";
import { companionVersion } from "./folders";
import type { Finding } from "./format";
import type { TranscriptReader } from "./recognise";
import { type CallRequest, CallRequests } from "./requests";

/** Raise it when the readers find more, so that transcripts are read again. */
const READERS_VERSION = 1;
const SEGMENT_RECORDS = 5000;

type Note = Extract<Finding, { reason: string }>;

export async function* readTranscript(
  job: ReadJob,
  { stats, nameInFolder }: { stats: Stats; nameInFolder?: string },
  reader: TranscriptReader,
  context: ReadContext,
): AsyncGenerator<ReadStep> {
  yield { type: "recognised", format: reader.name };
  const head = `transcript ${hash53(job.path)}`;
  const stored = await context.store.segments(head);
  const version = `version ${hash53([READERS_VERSION, stats.size, stats.mtimeMs, companionVersion(job.path)].join())}`;
  const unchanged = stored.find(({ id }) => id === version);
  if (unchanged) return yield { type: "known", records: unchanged.endByte };

  const segments = new Segments(job, reader.name, head, stored, context);
  const calls = new CallRequests();
  const warnings: Note[] = [];
  for await (const finding of reader.read(job.path, nameInFolder)) {
    if (finding.type === "run") segments.addRun(finding.run);
    else if (finding.type === "call") yield* segments.add(calls.call(finding.call));
    else if (finding.type === "result") yield* segments.add(calls.result(finding.run, finding.id, finding.outcome));
    else if (finding.type === "warning") warnings.push(finding);
    else yield* segments.add([finding]);
  }
  yield* segments.close(version, [...calls.unanswered(), ...warnings]);
}

class Segments {
  readonly #normalise: ReturnType<ReadContext["normaliser"]["forFile"]>;
  readonly #storedIds: Set<string>;
  #outdated: Segment | undefined;
  #records: (CallRequest | Note)[] = [];
  #runs = new Map<string, RunInfo>();
  /** The number of records before `#records`, and the digest of all so far. */
  #start = 0;
  #digest = 0;

  constructor(
    private readonly job: ReadJob,
    private readonly format: string,
    private readonly head: string,
    stored: readonly Segment[],
    { normaliser }: ReadContext,
  ) {
    this.#normalise = normaliser.forFile({ source: job.source ?? format, path: job.path, flagRun: job.run });
    this.#storedIds = new Set(stored.map(({ id }) => id));
    this.#outdated = stored.find(({ provisional }) => provisional !== null);
  }

  addRun(info: RunInfo): void {
    const run = this.job.run ?? info.run;
    this.#runs.set(run, mergeRunInfo(this.#runs.get(run) ?? { ...info, run }, info));
  }

  *add(records: readonly (CallRequest | Note)[]): Iterable<ReadStep> {
    for (const record of records) {
      this.#records.push(record);
      this.#digest = hash53(
        `${this.#digest} ${"reason" in record ? record.reason : `${record.fingerprint} ${record.record.timeMs}`}`,
      );
      if (this.#storedIds.has(String(this.#digest))) yield { type: "known", records: this.#take().length };
      else if (this.#records.length >= SEGMENT_RECORDS) yield this.#batch(String(this.#digest), false);
    }
  }

  *close(version: string, unsettled: (CallRequest | Note)[]): Iterable<ReadStep> {
    if (this.#records.length > 0) yield this.#batch(String(this.#digest), false);
    this.#records = unsettled;
    yield this.#batch(version, true);
  }

  #take(): (CallRequest | Note)[] {
    this.#start += this.#records.length;
    return this.#records.splice(0);
  }

  #eventOf({ record, fingerprint, line, call }: CallRequest): EgressEvent | Note {
    if (Number.isNaN(record.timeMs)) return { type: "rejected", reason: "the call has no time", line };
    const event = this.#normalise(record, fingerprint, line);
    if ("refused" in event) return { type: event.refused, reason: event.reason, line };
    // Every sandbox has a loopback of its own, so runs that use the same address there have not met.
    if (isLoopback(event.host) || event.host === "0.0.0.0")
      return { type: "skipped", reason: "a request inside the sandbox", line };
    const { body: _, ...withoutBody } = call;
    return { ...event, details: { call: isWrite(event.access) ? call : withoutBody } };
  }

  #batch(id: string, isLast: boolean): ReadStep {
    const { job, format, head } = this;
    const [startByte, counts, remarks] = [this.#start, noCounts(), new RemarkTally()];
    const events: EgressEvent[] = [];
    for (const record of this.#take()) {
      const made = "reason" in record ? record : this.#eventOf(record);
      if ("reason" in made) remarks.add({ ...made, count: 1, timeMs: null }, () => null);
      else events.push(made);
      const fate = "reason" in made ? made.type : "stored";
      if (fate === "warning") continue;
      counts.records++;
      counts[fate]++;
    }
    const origin = { source: job.source ?? format, path: job.path, format };
    const extent = { startByte, endByte: startByte + counts.records, lines: 0, provisional: isLast ? [] : null };
    const segment = { ...origin, ...extent, head, id, counts, ingestedMs: Date.now() };
    const supersedes = this.#outdated ? { id: this.#outdated.id, events: this.#outdated.provisional ?? [] } : null;
    const runs = [...this.#runs.values()];
    this.#outdated = undefined;
    this.#runs.clear();
    const log = { identity: { path: job.path, source: null, run: null }, formats: [format], otherLogs: [], isRetimed: false };
    return { type: "batch", batch: { events, joinable: [], runs, remarks: remarks.list(), segment, supersedes, ...log } };
  }
}
