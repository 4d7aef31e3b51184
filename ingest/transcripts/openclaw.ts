import { basename } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { openClawEntries } from "../../db/agent-databases";
import { decompress } from "../decode/decompress";
import { isObject, type JsonObject, listOf, objectOf } from "../parsers/shared/json";
import { parseTimestamp } from "../parsers/shared/timestamp";
import { statusOf, textOf } from "../parsers/shared/values";
import { COPIED, type Finding, type Findings, type TranscriptFormat } from "./format";
import { eachObject, parseJson, unreadable } from "./json-files";
import { outcomeOf, textOfContent } from "./outcomes";
import { Sessions } from "./sessions";

/** The entries of any number of sessions, which are the same in a file and in the database. */
class Entries {
  readonly sessions = new Sessions();
  readonly #forkedMs = new Map<string, number>();

  *read(run: string, entry: JsonObject, line: number): Iterable<Finding> {
    const message = objectOf(entry.message);
    const timeMs = parseTimestamp(entry.timestamp ?? message.timestamp);
    if (entry.type === "session" && entry.parentSession && timeMs !== null) this.#forkedMs.set(run, timeMs);
    // Copies keep their times, which lie before the header's.
    const isCopied = timeMs !== null && timeMs < (this.#forkedMs.get(run) ?? 0);
    if (!isCopied) this.sessions.note(run, timeMs, textOf(message.model));
    if (message.role === "toolResult") {
      const { status, error } = objectOf(message.details);
      const isError = message.isError === true || status === "error";
      const outcome = outcomeOf(textOf(error) ?? textOfContent(message.content), isError, {
        endMs: timeMs,
        status: statusOf(status),
      });
      const isHeld = status === "approval-pending" || status === "approval-unavailable";
      yield { type: "result", run, id: String(message.toolCallId), outcome: isHeld ? { state: "refused" } : outcome };
    }
    for (const block of message.role === "assistant" ? listOf(message.content).map(objectOf) : []) {
      if (block.type !== "toolCall") continue;
      const call = { run, id: String(block.id), tool: String(block.name), input: block.arguments, timeMs, line };
      yield isCopied ? { type: "skipped", reason: COPIED, line } : { type: "call", call };
    }
  }
}

export const openClaw: TranscriptFormat = {
  name: "openclaw",
  recognises: (start) => start.type === "session" && "id" in start && "timestamp" in start,

  async *read(path) {
    const entries = new Entries();
    let run = basename(path, ".jsonl");
    yield* eachObject(path, (entry, line) => {
      if (entry.type === "session") run = textOf(entry.id) ?? run;
      return entries.read(run, entry, line);
    });
    yield* entries.sessions.findings();
  },
};

export async function* readOpenClawDatabase(path: string): Findings {
  const entries = new Entries();
  for (const { row, session_id, event_json, event_zstd } of openClawEntries(path)) {
    const json = event_json ?? (await text(decompress(Readable.from(event_zstd ?? []), "zstd")).catch(() => ""));
    const entry = parseJson(json);
    yield* isObject(entry) ? entries.read(session_id, entry, row) : [unreadable({ text: json, line: row })];
  }
  yield* entries.sessions.findings();
}
