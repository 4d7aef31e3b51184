import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listOf, objectOf } from "../parsers/shared/json";
import { parseTimestamp } from "../parsers/shared/timestamp";
import { statusOf, textOf } from "../parsers/shared/values";
import { COPIED, type TranscriptFormat } from "./format";
import { eachObject } from "./json-files";
import { outcomeOf, textOfContent } from "./outcomes";
import { Sessions } from "./sessions";

const BOOKKEEPING = /^(?:queue-operation|file-history-snapshot|permission-mode|last-prompt|custom-title|ai-title|agent-setting)$/;

export const claudeCode: TranscriptFormat = {
  name: "claude-code",
  recognises: (start) =>
    "parentUuid" in start ||
    "leafUuid" in start ||
    BOOKKEEPING.test(String(start.type)) ||
    ("sessionId" in start && (start.type === "user" || start.type === "assistant") && "message" in start),

  async *read(path) {
    const sessions = new Sessions();
    yield* eachObject(path, function* (entry, line) {
      if (entry.type !== "assistant" && entry.type !== "user") return;
      const message = objectOf(entry.message);
      const timeMs = parseTimestamp(entry.timestamp);
      // A fork's copies belong to the session that made them, whose own file may have been cleaned up since.
      const origin = textOf(objectOf(entry.forkedFrom).sessionId);
      const run = origin ?? textOf(entry.sessionId) ?? basename(path, ".jsonl");
      if (origin === null && entry.isSidechain !== true)
        sessions.note(run, timeMs, message.model === "<synthetic>" ? null : textOf(message.model));
      for (const block of listOf(message.content).map(objectOf)) {
        if (block.type === "tool_result") {
          const more = { endMs: timeMs, status: statusOf(objectOf(entry.toolUseResult).code) };
          const outcome = outcomeOf(textOfContent(block.content), block.is_error === true, more);
          yield { type: "result", run, id: String(block.tool_use_id), outcome };
        } else if (block.type === "tool_use" || block.type === "server_tool_use") {
          const call = { run, id: String(block.id), tool: String(block.name), input: block.input, timeMs, line };
          if (origin !== null && existsSync(join(dirname(path), `${basename(origin)}.jsonl`)))
            yield { type: "skipped", reason: COPIED, line };
          else
            yield { type: "call", call: block.type === "tool_use" ? call : { ...call, hosted: true, outcome: { state: "ran" } } };
        }
      }
    });
    yield* sessions.findings();
  },
};
