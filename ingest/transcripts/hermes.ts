import { hermesMessages, hermesSessions } from "../../db/agent-databases";
import { type JsonObject, listOf, objectOf } from "../parsers/shared/json";
import { parseTimestamp } from "../parsers/shared/timestamp";
import { textOf } from "../parsers/shared/values";
import type { Finding, Findings, TranscriptFormat } from "./format";
import { eachObject, parseJson } from "./json-files";
import { outcomeOf } from "./outcomes";
import { Sessions } from "./sessions";

/** The database holds JSON as text, and an export may not. */
const decoded = (value: unknown) => (typeof value === "string" ? parseJson(value) : value);

function* readMessage(sessions: Sessions, run: string, message: JsonObject, line: number): Iterable<Finding> {
  const timeMs = parseTimestamp(message.timestamp);
  sessions.note(run, timeMs);
  if (message.role === "tool") {
    const error = textOf(objectOf(decoded(message.content)).error);
    yield {
      type: "result",
      run,
      id: String(message.tool_call_id),
      outcome: outcomeOf(error ?? "", error !== null, { endMs: timeMs }),
    };
  }
  const calls = decoded(message.tool_calls || null);
  if (calls === undefined) yield { type: "rejected", reason: "the message's tool_calls are not JSON", line };
  for (const [index, call] of listOf(calls).map(objectOf).entries()) {
    const { name, arguments: input } = objectOf(call.function ?? call);
    yield {
      type: "call",
      call: { run, id: textOf(call.id) ?? `${index} at ${timeMs}`, tool: String(name), input, timeMs, line },
    };
  }
}

function noteSession(sessions: Sessions, session: JsonObject): void {
  sessions.note(String(session.id), parseTimestamp(session.started_at), textOf(session.model));
}

/** The file that `hermes sessions export` writes. */
export const hermes: TranscriptFormat = {
  name: "hermes",
  recognises: (start) =>
    "id" in start && "started_at" in start && ("tool_call_count" in start || "parent_session_id" in start || "messages" in start),

  async *read(path) {
    const sessions = new Sessions();
    yield* eachObject(path, function* (session, line) {
      noteSession(sessions, session);
      for (const message of listOf(session.messages)) yield* readMessage(sessions, String(session.id), objectOf(message), line);
    });
    yield* sessions.findings();
  },
};

export async function* readHermesDatabase(path: string): Findings {
  const sessions = new Sessions();
  for (const session of hermesSessions(path)) noteSession(sessions, session);
  for (const message of hermesMessages(path)) yield* readMessage(sessions, String(message.session_id), message, message.row);
  yield* sessions.findings();
}
