import type { Stats } from "node:fs";
import { SECOND_MS } from "../../lib/time/periods";
import { type Arrival, FileAccountant, type FileReport } from "../read/file-account";
import { causeOf, type Input, listInputs } from "../read/inputs";
import type { ReadContext } from "../read/read-context";
import { type ReadOptions, readInputs } from "../read/read-inputs";
import { readLog } from "../read/read-log";
import type { PAUSE } from "../read/whole-lines";
import { rotatedCopies } from "./rotated-copies";
import { Tail } from "./tail";
import { noteUnreadable } from "./unreadable";

/** After this long without a write, a file counts as complete, last line included. It is opened again if it changes. */
const QUIET_MS = 30 * SECOND_MS;
/** An archive that changed more recently than this is probably still being written. */
const ARCHIVE_QUIET_MS = 2 * SECOND_MS;
const MAX_OPEN_FILES = 256;

interface OpenFile {
  input: Input;
  tail: Tail;
  account: FileAccountant;
}

type Arrivals = AsyncGenerator<Arrival | typeof PAUSE>;

const identityOf = (stats: Stats) => `${stats.dev}:${stats.ino}`;
const versionOf = (stats: Stats) => `${stats.size}:${stats.mtimeMs}:${stats.mode}:${stats.uid}:${stats.gid}`;

/** Follows files and folders. It may read anything twice, because the ledger lets nothing count twice. */
export class Follower {
  readonly #open = new Map<string, OpenFile>();
  /** By identity, the version at which each closed file was read to its end. */
  #finished = new Map<string, string>();
  /** By path, the file that it last named, or the error that it last gave. */
  #occupants = new Map<string, string>();

  constructor(
    private readonly context: ReadContext,
    private readonly paths: readonly string[],
    private readonly options: ReadOptions,
  ) {}

  /** Reads all that has been written since the last call. */
  async *poll(nowMs: number): Arrivals {
    for (const [identity, file] of this.#open) yield* this.#advance(identity, file, nowMs);

    const inputs = listInputs(this.paths);
    const listed = new Set(inputs.flatMap(({ stats }) => (stats ? [identityOf(stats)] : [])));
    const previous = this.#occupants;
    this.#occupants = new Map(inputs.map(({ path, stats, error }) => [path, stats ? identityOf(stats) : (error ?? "")]));
    this.#finished = new Map([...this.#finished].filter(([identity]) => listed.has(identity)));

    const whole: Input[] = [];
    const growing: Input[] = [];
    for (const input of inputs) {
      const { path, stats } = input;
      const isNewOccupant = previous.get(path) !== this.#occupants.get(path);
      const hasChanged =
        stats && !this.#open.has(identityOf(stats)) && this.#finished.get(identityOf(stats)) !== versionOf(stats);
      // A watched folder lists its rotated copies anyway.
      if ((isNewOccupant || hasChanged) && this.paths.includes(path)) yield* this.#readCopies(input);
      if (!stats && isNewOccupant && !previous.has(path)) whole.push(input);
      else if (hasChanged && stats.size > 0) (nowMs - stats.mtimeMs > QUIET_MS ? whole : growing).push(input);
    }
    yield* this.#readWhole(whole);
    for (const input of growing) yield* this.#start(input, nowMs);
  }

  async *#readWhole(inputs: Input[]): Arrivals {
    const reports: FileReport[] = [];
    const onFile = (report: FileReport) => {
      reports.push(report);
      this.options.onFile?.(report);
    };
    yield* readInputs(this.context, inputs, { ...this.options, onFile });
    for (const [index, { absolutePath, stats }] of inputs.entries()) {
      if (stats) this.#finished.set(identityOf(stats), versionOf(stats));
      await noteUnreadable(this.context.store, absolutePath, (reports[index] as FileReport).error);
    }
  }

  /** Lines that were written between the last poll and a rotation are now only in a copy. */
  #readCopies({ absolutePath }: Input): Arrivals {
    const copies = rotatedCopies(absolutePath).filter(({ stats }) => stats && !this.#open.has(identityOf(stats)));
    return readInputs(this.context, copies, { ...this.options, onFile: undefined, onlyIfKnown: true });
  }

  async *#start(input: Input, nowMs: number): Arrivals {
    let tail: Tail;
    try {
      tail = new Tail(input.absolutePath);
    } catch (error) {
      return yield* this.#readWhole([{ ...input, error: causeOf(error) }]);
    }
    const stats = tail.stats();
    if (!tail.isPlainText() || this.#open.size >= MAX_OPEN_FILES || this.#open.has(identityOf(stats))) {
      tail.close();
      if (nowMs - stats.mtimeMs > ARCHIVE_QUIET_MS) yield* this.#readWhole([input]);
      return;
    }
    const steps = readLog({ ...this.options, path: input.absolutePath }, tail.chunks(), [], this.context);
    const file = { input, tail, account: new FileAccountant(input.path, steps) };
    this.#open.set(identityOf(stats), file);
    yield* this.#advance(identityOf(stats), file, nowMs);
  }

  async *#advance(identity: string, { input, tail, account }: OpenFile, nowMs: number): Arrivals {
    const stats = tail.stats();
    // Renaming sets the change time, so a rotated file stays open for the lines that its writer still adds.
    if (nowMs - Math.max(stats.mtimeMs, stats.ctimeMs) > QUIET_MS) tail.finish();
    const wasRecognised = account.format !== null;
    yield* account.arrivals(this.options.stop);
    if (!wasRecognised && account.format !== null) await noteUnreadable(this.context.store, input.absolutePath, null);
    if (!account.hasEnded) return;
    tail.close();
    this.#open.delete(identity);
    if (tail.wasTruncated) return;
    this.#finished.set(identity, versionOf(stats));
    const report = account.report();
    if (report.error === null) return;
    this.options.onFile?.(report);
    await noteUnreadable(this.context.store, input.absolutePath, report.error);
  }

  async close(): Promise<void> {
    for (const { tail, account } of this.#open.values()) {
      await account.close();
      tail.close();
    }
    this.#open.clear();
  }
}
