import { basename } from "node:path";
import type { Entry, ZipFile } from "yauzl";
import { groupBy } from "../../lib/collections";
import { InputError } from "../../lib/errors";
import { DamagedArchiveError } from "../decode/decompress";
import type { Selector } from "../decode/json-splitter";
import { CUT_SHORT } from "../decode/limits";
import { type JsonObject, objectOf } from "../parsers/shared/json";
import { contentOf, openArchive } from "../runs/inspect-archive";
import type { Findings, TranscriptFormat } from "./format";
import { InspectSample, selectInSample } from "./inspect-sample";
import { recordsOf, textOfFile, unreadable, valueOfRecord } from "./json-files";

const SAMPLE = ".samples[]";
/** A part of a chunked sample: its name, its sequence, and the index of the part's first item. */
const CHUNK = /^(samples\/.+_epoch_\d+)\/(?:(events|messages|attachments)\/(\d+)|sample)\.json$/;
const SEQUENCES = [undefined, "events", "messages", "attachments"];

const selectInLog: Selector = (path) => {
  if (path === SAMPLE) return "mark";
  if (path.startsWith(SAMPLE)) return selectInSample(path.slice(SAMPLE.length));
  if (path === "" || path === ".samples") return "enter";
  if (path === ".eval") return "record";
  return /^\.eval\.(?:eval_id|task_id|run_id|task|model)$/.test(path) ? "keep" : "drop";
};

export const inspect: TranscriptFormat = {
  name: "inspect",
  recognises: (start) => "task" in objectOf(start.eval) || "run_id" in objectOf(start.eval) || "eval_id" in objectOf(start.eval),

  async *read(path, nameInFolder = basename(path)) {
    let spec: JsonObject = {};
    let sample: InspectSample | null = null;
    for await (const records of recordsOf(await textOfFile(path), selectInLog)) {
      for (const record of records) {
        if (record.path === ".eval") spec = objectOf(valueOfRecord(record));
        else if (record.path === SAMPLE) {
          yield* sample?.findings(spec, nameInFolder) ?? [];
          sample = new InspectSample();
        } else if (record.text !== CUT_SHORT) sample?.add(record.path.slice(SAMPLE.length), record);
        else {
          // A sample names its run and its long texts last, so half of one cannot be read.
          if (!sample?.isWhole) sample = null;
          yield unreadable(record);
        }
      }
    }
    yield* sample?.findings(spec, nameInFolder) ?? [];
  },
};

/** Reads every attempt at every sample. One that was only written again gives the same calls, which count once. */
export async function* readInspectArchive(path: string, nameInFolder = basename(path)): Findings {
  const { zip, entries } = await openArchive(path);
  try {
    const named = (name: string) => entries.findLast(({ fileName }) => fileName === name);
    const header = named("header.json") ?? named("_journal/start.json");
    if (!header) throw new InputError("not an Inspect log: the archive has no header.json or _journal/start.json");
    let spec: JsonObject = {};
    for await (const records of recordsOf(await contentOf(zip, header), selectInLog)) {
      for (const record of records) if (record.path === ".eval") spec = objectOf(valueOfRecord(record));
    }
    const samples = groupBy(
      entries,
      (entry) => CHUNK.exec(entry.fileName)?.[1] ?? (/^samples\/.+_epoch_\d+\.json$/.test(entry.fileName) ? entry : null),
    );
    samples.delete(null);
    for (const members of samples.values()) {
      try {
        yield* (await readSample(zip, members)).findings(spec, nameInFolder);
      } catch (error) {
        if (!(error instanceof DamagedArchiveError)) throw error;
        yield { type: "rejected", reason: `${members[0]?.fileName}: ${error.message}`, line: null };
      }
    }
  } finally {
    zip.close();
  }
}

async function readSample(zip: ZipFile, members: Entry[]): Promise<InspectSample> {
  const sample = new InspectSample();
  const parts = [...new Map(members.map((entry) => [entry.fileName, entry])).values()].map((entry) => {
    const [, , sequence, start = 0] = CHUNK.exec(entry.fileName) ?? [];
    return { entry, sequence, start: Number(start) };
  });
  parts.sort((a, b) => SEQUENCES.indexOf(a.sequence) - SEQUENCES.indexOf(b.sequence) || a.start - b.start);
  for (const { entry, sequence, start } of parts) {
    const prefix = sequence ? `.${sequence}` : "";
    let index = start;
    for await (const records of recordsOf(await contentOf(zip, entry), (path) => selectInSample(prefix + path))) {
      for (const record of records) {
        if (record.text === CUT_SHORT) throw new DamagedArchiveError("the sample is cut short", false);
        sample.add(sequence === "attachments" ? `${prefix}.${index++}` : prefix + record.path, record);
      }
    }
  }
  return sample;
}
