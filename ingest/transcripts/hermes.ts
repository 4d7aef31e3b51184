import { hermesMessages, hermesSessions } from "../../db/agent-databases";
import { hash53 } from "../../lib/event/hash";
import { type JsonObject, listOf, objectOf } from "../parsers/shared/json";
import { parseTimestamp } from "../parsers/shared/timestamp";
import { textOf } from "../parsers/shared/values";
import { COPIED, type Finding, type Findings, type TranscriptFormat } from "./format";
import { eachObject, parseJson } from "./json-files";
import { outcomeOf } from "./outcomes";
import { Sessions } from "./sessions";

/** The database holds JSON as text, and an export may not. */
const decoded = (value: unknown) => (typeof value === "string" ? parseJson(value) : value);

/** The messages of any number of sessions, which are the same in an export and in the database. */
class Messages {
  readonly sessions = new Sessions();
  /** The first session of each chain of children. */
  readonly #ancestors = new Map<string, string>();
  /** By call, the session that made it. Compaction copies calls into a child session. */
  readonly #makers = new Map<number, string>();

  noteSession(session: JsonObject): void {
    const [run, parent] = [String(session.id), textOf(session.parent_session_id)];
    this.sessions.note(run, parseTimestamp(session.started_at), textOf(session.model));
    if (parent !== null) this.#ancestors.set(run, this.#ancestors.get(parent) ?? parent);
  }

  *read(run: string, message: JsonObject, line: number): Iterable<Finding> {
    const timeMs = parseTimestamp(message.timestamp);
    this.sessions.note(run, timeMs);
    if (message.role === "tool") {
      const error = textOf(objectOf(decoded(message.content)).error);
      const outcome = outcomeOf(error ?? "", error !== null, { endMs: timeMs });
      yield { type: "result", run, id: String(message.tool_call_id), outcome };
    }
    const calls = decoded(message.tool_calls || null);
    if (calls === undefined) yield { type: "rejected", reason: "the message's tool_calls are not JSON", line };
    for (const [index, call] of listOf(calls).map(objectOf).entries()) {
      const { name, arguments: input } = objectOf(call.function ?? call);
      const id = textOf(call.id) ?? `${index} at ${timeMs}`;
      const identity = hash53(JSON.stringify([this.#ancestors.get(run) ?? run, id, input]));
      const maker = this.#makers.get(identity) ?? run;
      this.#makers.set(identity, maker);
      if (maker === run) yield { type: "call", call: { run, id, tool: String(name), input, timeMs, line } };
      else yield { type: "skipped", reason: COPIED, line };
    }
  }
}

/** The file that `hermes sessions export` writes. */
export const hermes: TranscriptFormat = {
  name: "hermes",
  recognises: (start) =>
    "id" in start && "started_at" in start && ("tool_call_count" in start || "parent_session_id" in start || "messages" in start),

  async *read(path) {
    const messages = new Messages();
    yield* eachObject(path, function* (session, line) {
      messages.noteSession(session);
      for (const message of listOf(session.messages)) yield* messages.read(String(session.id), objectOf(message), line);
    });
    yield* messages.sessions.findings();
  },
};

export async function* readHermesDatabase(path: string): Findings {
  const messages = new Messages();
  for (const session of hermesSessions(path)) messages.noteSession(session);
  for (const message of hermesMessages(path)) yield* messages.read(String(message.session_id), message, message.row);
  yield* messages.sessions.findings();
}
