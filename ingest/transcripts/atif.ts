import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hash53 } from "../../lib/event/hash";
import { runInfo } from "../../lib/run/run";
import { scoreOf } from "../../lib/run/score";
import type { Selector } from "../decode/json-splitter";
import { isObject, type JsonObject, listOf, objectOf } from "../parsers/shared/json";
import { parseTimestamp } from "../parsers/shared/timestamp";
import { textOf } from "../parsers/shared/values";
import { trialResultOf } from "./folders";
import type { Finding, TranscriptFormat } from "./format";
import { parseJson, recordsOf, textOfFile, unreadable, valueOfRecord } from "./json-files";
import { outcomeOf, textOfContent } from "./outcomes";

const selectSteps: Selector = (path) => {
  const own = path.replace(/^(?:\.subagent_trajectories\[\])+/, "");
  if (own === ".steps[]") return "record";
  if (own === "" || own === ".steps" || own === ".subagent_trajectories") return "enter";
  return /^\.steps\[\]\.(?!metrics|reasoning_content)/.test(own) ? "keep" : "drop";
};

/** Some top-level fields of a document, which may stand before or after what is large in it. */
async function fieldsOf(path: string | null, names: string[]): Promise<JsonObject> {
  const fields: JsonObject = {};
  if (path === null || !existsSync(path)) return fields;
  const select: Selector = (at) =>
    at === "" ? "enter" : names.includes(at.slice(1)) ? "record" : at.lastIndexOf(".") > 0 ? "keep" : "drop";
  for await (const records of recordsOf(await textOfFile(path), select)) {
    for (const record of records) fields[record.path.slice(1)] = valueOfRecord(record);
    if (names.every((name) => name in fields)) break;
  }
  return fields;
}

/** Some agents write their commands into the message: as JSON, in tags or in a fenced block. Only an observation shows that they ran. */
function callsInMessage(step: JsonObject): JsonObject[] {
  if (step.source !== "agent" || listOf(objectOf(step.observation).results).length === 0) return [];
  const message = textOfContent(step.message);
  const listed = listOf(objectOf(parseJson(message.slice(message.indexOf("{"), message.lastIndexOf("}") + 1))).commands);
  const marked = message.matchAll(/```(?:bash|sh|mswea_bash_command)\n([\s\S]*?)```|<keystrokes[^>]*>([\s\S]*?)<\/keystrokes>/g);
  const inputs = listed.length > 0 ? listed : [...marked].map(([, fenced, tagged]) => ({ command: fenced ?? tagged }));
  return inputs.map((input) => ({ function_name: "bash", arguments: input }));
}

function* readStep(run: string, step: JsonObject, timeMs: number | null, line: number): Iterable<Finding> {
  const results = listOf(objectOf(step.observation).results).map(objectOf);
  const stated = listOf(step.tool_calls).map(objectOf);
  for (const [index, call] of (stated.length > 0 ? stated : callsInMessage(step)).entries()) {
    const result = objectOf(results.find(({ source_call_id }) => source_call_id === call.tool_call_id));
    const extra = { ...objectOf(step.extra), ...objectOf(result.extra) };
    const outcome = outcomeOf(textOfContent(result.content), extra.is_error === true || extra.tool_result_is_error === true);
    const id = textOf(call.tool_call_id) ?? `step ${step.step_id}, command ${index + 1}`;
    yield {
      type: "call",
      call: { run, id, tool: String(call.function_name), input: call.arguments, timeMs, line, outcome, isUnique: true },
    };
  }
}

export const atif: TranscriptFormat = {
  name: "atif",
  recognises: (start) => String(start.schema_version).startsWith("ATIF-v"),

  async *read(path) {
    const resultPath = trialResultOf(path);
    const trial = await fieldsOf(resultPath, ["task_name", "source", "verifier_result", "started_at", "finished_at"]);
    // Continuations and subagents may have ids of their own, but they worked in the first trajectory's sandbox.
    const firstPath = join(dirname(path), "trajectory.json");
    const isPart = (resultPath !== null || basename(path).startsWith("trajectory.")) && existsSync(firstPath);
    const first = await fieldsOf(isPart ? firstPath : path, ["session_id", "agent"]);
    const run =
      textOf(first.session_id) ??
      (resultPath ? basename(dirname(resultPath)) : `${basename(path, ".json")}-${hash53(dirname(path))}`);
    const startedMs = parseTimestamp(trial.started_at);
    let model = textOf(objectOf(first.agent).model_name);
    let timeMs = startedMs;
    for await (const records of recordsOf(await textOfFile(path), selectSteps)) {
      for (const record of records) {
        const step = valueOfRecord(record);
        if (!isObject(step)) yield unreadable(record);
        else if (step.is_copied_context !== true) {
          // Steps without a time keep their order.
          timeMs = parseTimestamp(step.timestamp) ?? (timeMs && timeMs + 1);
          model ??= textOf(step.model_name);
          yield* readStep(run, step, timeMs, record.line);
        }
      }
    }
    const rewards = objectOf(objectOf(trial.verifier_result).rewards);
    const score = scoreOf(rewards.reward ?? Object.values(rewards)[0]);
    const endedMs = parseTimestamp(trial.finished_at);
    yield {
      type: "run",
      run: runInfo(run, { eval: textOf(trial.source), task: textOf(trial.task_name), model, score, startedMs, endedMs }),
    };
  },
};
