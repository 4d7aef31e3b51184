import { type Entry, openPromise, type ZipFile } from "yauzl";
import { groupBy } from "../../lib/collections";
import { InputError, messageOf } from "../../lib/errors";
import { type Compression, DamagedArchiveError, decompress } from "../decode/decompress";
import type { Bytes } from "../decode/peek";
import { InspectLog } from "./inspect-log";
import { NotARunFileError, type RunFile } from "./run-file";

const STORED = 0;
const COMPRESSIONS: Record<number, Compression> = { 8: "deflate", 93: "zstd" };
/** A transcript repeats its messages at every step, and so shrinks far more than a log does. */
const MAX_EXPANSION_RATIO = 5000;

/** The caller closes `zip`. */
export async function openArchive(path: string): Promise<{ zip: ZipFile; entries: Entry[] }> {
  let zip: ZipFile | undefined;
  try {
    zip = await openPromise(path, { autoClose: false, lazyEntries: true });
    const entries: Entry[] = [];
    for await (const entry of zip.eachEntry()) entries.push(entry);
    return { zip, entries };
  } catch (error) {
    zip?.close();
    throw new InputError(`the archive is truncated, damaged or being written at this moment (${messageOf(error)})`);
  }
}

/** Reads a `.eval` file. A finished eval has a header and summaries, and a running or killed one has only its journal. */
export async function readInspectArchive(path: string, logPath: string): Promise<RunFile> {
  const { zip, entries } = await openArchive(path);
  try {
    return (await readEntries(zip, entries)).toRunFile(logPath);
  } finally {
    zip.close();
  }
}

async function readEntries(zip: ZipFile, all: Entry[]): Promise<InspectLog> {
  // Inspect replaces a file by appending another of the same name.
  const entries = new Map(all.map((entry) => [entry.fileName, entry]));
  const log = new InspectLog();
  const read = async (entry: Entry, samplePath: string) => {
    try {
      await log.read(await contentOf(zip, entry), samplePath, entry.fileName);
    } catch (error) {
      if (!(error instanceof DamagedArchiveError)) throw error;
      log.faults.push(`${entry.fileName}: ${error.message}`);
    }
  };
  const within = (folder: string) => all.filter(({ fileName }) => fileName.startsWith(folder) && fileName.endsWith(".json"));

  const header = entries.get("header.json") ?? entries.get("_journal/start.json");
  if (!header) throw new NotARunFileError("not an Inspect log: the archive has no header.json or _journal/start.json");
  if (!entries.has("header.json")) log.notes.push("the eval is unfinished: import it again later for the rest of its samples");
  await read(header, ".samples[]");

  const summaries = entries.get("summaries.json");
  // The summaries keep only a sample's last attempt, and the journal has the others.
  for (const entry of [...within("_journal/summaries/"), ...(summaries ? [summaries] : [])]) await read(entry, "[]");
  for (const [fileName, attempts] of groupBy(within("samples/"), (entry) => entry.fileName)) {
    if (log.attemptsAt(fileName.slice("samples/".length, -".json".length)) >= attempts.length) continue;
    for (const entry of attempts) await read(entry, "");
  }
  return log;
}

export async function contentOf(zip: ZipFile, entry: Entry): Promise<Bytes> {
  const compression = COMPRESSIONS[entry.compressionMethod];
  if (entry.isEncrypted() || (compression === undefined && entry.compressionMethod !== STORED)) {
    throw new InputError(`${entry.fileName} is encrypted, or compressed with neither deflate nor zstd`);
  }
  const raw = await zip.openReadStreamPromise(entry, { decodeFileData: false });
  return compression ? decompress(raw, compression, MAX_EXPANSION_RATIO) : raw;
}
