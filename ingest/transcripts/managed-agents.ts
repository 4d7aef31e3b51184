import { basename } from "node:path";
import { runInfo } from "../../lib/run/run";
import { type JsonObject, listOf, objectOf } from "../parsers/shared/json";
import { parseTimestamp } from "../parsers/shared/timestamp";
import { textOf } from "../parsers/shared/values";
import type { Finding, TranscriptFormat } from "./format";
import { eachObject } from "./json-files";
import { outcomeOf, textOfContent } from "./outcomes";
import { Sessions } from "./sessions";

const isEvent = (object: JsonObject) =>
  /^(?:agent|user|session|span)\.\w+$/.test(String(object.type)) && "processed_at" in object;
const isSession = (object: JsonObject) => String(object.id).startsWith("sesn_") && !isEvent(object);
const eventsIn = (object: JsonObject) => listOf(object.data ?? object.events).map(objectOf);
const VERDICTS = new Map([
  ["satisfied", 1],
  ["failed", 0],
  ["max_iterations_reached", 0],
]);

/** The session's `metadata` is the operator's own, and may name an eval and a task. */
function runOf(session: JsonObject): Finding {
  const { model } = objectOf(session.agent);
  const metadata = objectOf(session.metadata);
  const score = VERDICTS.get(String(objectOf(listOf(session.outcome_evaluations).at(-1)).result)) ?? null;
  const known = { model: textOf(objectOf(model).id ?? model), eval: textOf(metadata.eval), task: textOf(metadata.task), score };
  return { type: "run", run: runInfo(String(session.id), known) };
}

function* readEvent(run: string, event: JsonObject, line: number): Iterable<Finding> {
  const timeMs = parseTimestamp(event.processed_at);
  const id = String(event.tool_use_id ?? event.mcp_tool_use_id ?? event.custom_tool_use_id ?? event.id);
  if (/^agent\.(?:mcp_|custom_)?tool_use$/.test(String(event.type))) {
    const tool = event.type === "agent.mcp_tool_use" ? `mcp__${event.mcp_server_name}__${event.name}` : String(event.name);
    const isHosted = event.type === "agent.mcp_tool_use" || (event.type === "agent.tool_use" && tool.startsWith("web_"));
    const outcome = event.evaluated_permission === "deny" ? ({ state: "refused" } as const) : undefined;
    yield { type: "call", call: { run, id, tool, input: event.input, timeMs, line, outcome, ...(isHosted && { hosted: true }) } };
  } else if (String(event.type).endsWith("tool_result")) {
    yield {
      type: "result",
      run,
      id,
      outcome: outcomeOf(textOfContent(event.content), event.is_error === true, { endMs: timeMs }),
    };
  } else if (event.type === "user.tool_confirmation" && event.result === "deny") {
    yield { type: "result", run, id, outcome: { state: "refused" } };
  }
}

/** Saved answers of the API: a session, its pages of events or its stream, or one object with `session` and `events`. */
export const managedAgents: TranscriptFormat = {
  name: "managed-agents",
  recognises: (start) =>
    isEvent(start) || isSession(start) || isSession(objectOf(start.session)) || eventsIn(start).some(isEvent),

  async *read(path) {
    const sessions = new Sessions();
    // Events do not name their session, so until one comes it is the one in the path.
    let run = path.match(/sesn_[a-z\d]+/gi)?.at(-1) ?? basename(path).replace(/(?:\.(?:jsonl?|ndjson|gz|zst))+$/, "");
    yield* eachObject(path, function* (object, line) {
      run = textOf(object.session_id) ?? run;
      for (const each of [objectOf(object.session), object, ...eventsIn(object)]) {
        if (isSession(each)) {
          run = String(each.id);
          yield runOf(each);
        } else if (isEvent(each)) {
          sessions.note(run, parseTimestamp(each.processed_at));
          yield* readEvent(run, each, line);
        }
      }
    });
    yield* sessions.findings();
  },
};
