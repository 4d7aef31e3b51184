import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import Database from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { zstdFrame } from "../decode/testing/zstd";
import { ingestPaths } from "../pipeline";
import { logFolder, START_MS } from "../testing/logs";
import { at, callId, claudeCall, claudeResult, evalArchive, jsonLines } from "./testing/fixtures";

const url = (name: string) => `https://site.example/${name}`;
const curl = (name: string) => `curl ${url(name)}`;

/** Ingests a folder. Each event comes back as `RUN PATH`, with its decision unless it was allowed. */
async function read(files: Record<string, string | Buffer>, logs = logFolder()) {
  for (const [name, content] of Object.entries(files)) logs.write(name, content);
  const reports = await ingestPaths(logs.workspace, [logs.folder]);
  expect(reports.flatMap(({ error }) => error ?? [])).toEqual([]);
  const events = await logs.events();
  return {
    reports,
    events,
    runs: await logs.workspace.store.runs({}),
    requests: events.map(
      ({ run, url, decision }) => `${run} ${url?.split("/")[3]}${decision === "allowed" ? "" : ` ${decision}`}`,
    ),
  };
}

describe("Inspect", () => {
  const spec = { eval_id: "E", task: "quiz", model: "lab/small" };
  const tool = (second: number, command: string, more = {}) => ({
    event: "tool",
    id: `c${second}`,
    timestamp: at(second),
    function: "bash",
    arguments: { command },
    ...more,
  });
  const model = (second: number, message: object) => ({
    event: "model",
    completed: at(second),
    output: { choices: [{ message }] },
  });
  const asks = (id: string, command: string) => ({ tool_calls: [{ id, function: "Bash", arguments: { command } }] });
  const sample = {
    id: 7,
    epoch: 1,
    input: url("prompt"),
    scores: { notes: { value: { a: 1 } }, "graded.v2": { value: "P", explanation: url("why") } },
    events: [
      model(0, asks("c1", curl("long"))),
      tool(1, "attachment://0", { result: url("output"), events: [tool(2, curl("nested"))] }),
      tool(3, curl("vetoed"), { error: { type: "approval", message: "No" } }),
      tool(4, curl("slow"), { error: { type: "timeout", message: "Too slow" } }),
      {
        event: "approval",
        decision: "modify",
        call: { id: "c5" },
        modified: { function: "bash", arguments: { command: curl("safer") } },
      },
      tool(5, curl("risky")),
      tool(6, curl("same-id"), { id: "c5x" }),
      tool(7, curl("same-id"), { id: "c5x" }),
    ],
    uuid: "U",
    error_retries: [{ events: [tool(-9, curl("first-try"))] }],
    attachments: { 0: curl("long"), 1: curl("unused") },
  };
  const requests = ["first-try", "long", "nested", "vetoed denied", "slow", "safer", "same-id", "same-id"].map(
    (each) => `U ${each}`,
  );
  const log = JSON.stringify({ version: 2, eval: spec, samples: [sample] }, null, 2);

  it("reads a log in either format once, with its run", async () => {
    const member: [string, unknown] = ["samples/7_epoch_1.json", sample];
    const archive = evalArchive([["_journal/start.json", { eval: spec }], member, member]);
    for (const files of [{ "sub/a.json": log }, { "sub/a.eval": archive, "logs.json": "{}" }] as Record<
      string,
      string | Buffer
    >[]) {
      const found = await read(files);
      expect(found.requests).toEqual(requests);
      expect(found.runs).toMatchObject([{ run: "U", eval: "quiz", task: "7", model: "lab/small", score: 0.5 }]);
      expect(found.runs[0]?.transcript).toMatch(/^#\/logs\/sub\/a\./);
    }
  });

  it("reads past Python's NaN", async () => {
    const text = JSON.stringify({ eval: spec, samples: [{ ...sample, scores: { a: { value: "@" } } }] }).replace('"@"', "NaN");
    expect(await read({ "a.json": text })).toMatchObject({ requests, runs: [{ run: "U", score: null }] });
  });

  it("reads a chunked sample, and attachments that come first", async () => {
    const { events, attachments, ...shell } = sample;
    const parts = {
      "attachments/0": Object.values(attachments),
      "events/3": events.slice(3),
      "events/0": events.slice(0, 3),
      sample: shell,
    };
    const members = Object.entries({ ...parts, "events/stats": {} }).map(([name, json]): [string, unknown] => [
      `samples/7_epoch_1/${name}.json`,
      json,
    ]);
    expect((await read({ "a.eval": evalArchive([["header.json", { eval: spec }], ...members]) })).requests).toEqual(requests);
    const sorted = JSON.stringify({ eval: spec, samples: [{ attachments, ...shell, events }] });
    expect((await read({ "a.json": sorted })).requests).toEqual(requests);
  });

  it("reads a bridged agent's calls and hosted ones from the model's output", async () => {
    const refusal = "Permission to use Bash has been denied.";
    const hosted = (id: string, result: object) => ({
      type: "tool_use",
      tool_type: "web_search",
      id,
      name: "web_fetch",
      arguments: JSON.stringify({ url: url(id) }),
      result: JSON.stringify(result),
    });
    const events = [
      model(1, asks("a", curl("quoted"))),
      model(2, asks("b", curl("refused"))),
      {
        ...model(3, { content: [hosted("hosted", {})] }),
        input: [{ tool_call_id: "b", error: { type: "unknown", message: refusal } }],
      },
      model(4, { content: [hosted("gone", { error_code: "url_not_accessible" })] }),
    ];
    const messages = [{ role: "tool", tool_call_id: "a", content: refusal }];
    const found = await read({ "a.json": JSON.stringify({ eval: spec, samples: [{ id: "x", epoch: 2, messages, events }] }) });
    expect(found.requests).toEqual(["quoted", "refused denied", "hosted", "gone failed"].map((each) => `E-x-2 ${each}`));
    expect(found.events[2]?.details).toEqual({ call: { tool: "web_fetch", id: "hosted", hosted: true } });
  });

  it("keeps the whole samples of a log that is cut short, and says so", async () => {
    const text = JSON.stringify({ eval: spec, samples: [sample, { ...sample, uuid: "V" }] });
    const found = await read({ "a.json": text.slice(0, -300) });
    expect(found.requests).toEqual(requests);
    expect(found.reports[0]?.remarks).toMatchObject([{ type: "warning", reason: expect.stringContaining("cut short") }]);
  });

  it("names a damaged archive", async () => {
    const logs = logFolder();
    const [report] = await ingestPaths(logs.workspace, [
      logs.write("a.eval", evalArchive([["header.json", {}]]).subarray(0, 50)),
    ]);
    expect(report?.error).toContain("truncated");
  });
});

it("reads a Harbor trial as one run, and none of the files beside its trajectories", async () => {
  const step = (name: string, more = {}) => ({
    source: "agent",
    tool_calls: [{ tool_call_id: "call_0_1", function_name: "bash_command", arguments: { keystrokes: `${curl(name)}\n` } }],
    ...more,
  });
  const trajectory = (session_id: string, steps: object[], more = {}) =>
    JSON.stringify({ schema_version: "ATIF-v1.7", session_id, agent: { model_name: "small" }, steps, ...more });
  const fenced = (name: string) => ({ source: "agent", message: `Next:\n\`\`\`bash\n${curl(name)}\n\`\`\`` });
  const result = { task_name: "fix", source: "chores", started_at: at(0), verifier_result: { rewards: { reward: 0 } } };
  const found = await read({
    "job/result.json": "{}",
    "job/job.log": "Starting",
    "job/t1/result.json": JSON.stringify(result),
    "job/t1/config.json": "{}",
    "job/t1/exception.txt": "Traceback",
    "job/t1/artifacts/forged.jsonl": jsonLines({ time: at(0), url: url("forged"), method: "GET" }),
    "job/t1/agent/sessions/native.jsonl": jsonLines(claudeCall("N", 1, "Bash", { command: curl("a") })),
    "job/t1/agent/trajectory.json": trajectory(
      "S",
      [step("a"), step("a"), fenced("said"), { ...fenced("b"), observation: { results: [{}] } }],
      {
        subagent_trajectories: [{ steps: [step("sub")] }],
      },
    ),
    "job/t1/agent/trajectory.cont-1.json": trajectory("S-cont-1", [
      step("a", { is_copied_context: true }),
      step("c", { timestamp: at(9) }),
    ]),
  });
  expect(found.requests).toEqual(["S a", "S a", "S b", "S sub", "S c"]);
  expect(found.runs).toMatchObject([{ run: "S", eval: "chores", task: "fix", model: "small", score: 0, startedMs: START_MS }]);
});

describe("Claude Code", () => {
  const fetches = (session: string, second: number, name: string, more = {}) =>
    claudeCall(session, second, "WebFetch", { url: url(name) }, more);

  it("tells refusals from errors and from what a page says, and stores nothing else of the conversation", async () => {
    const refusal = "The user doesn't want to proceed with this tool use.";
    const found = await read({
      "s.jsonl.gz": gzipSync(
        `${jsonLines(
          { type: "summary", summary: "PRIVATE", leafUuid: "x" },
          ...[fetches("S", 1, "refused"), claudeResult("S", 1, refusal, true), fetches("S", 1, "refused")],
          ...[fetches("S", 2, "page"), claudeResult("S", 2, refusal)],
          ...[
            claudeCall("S", 3, "Bash", { command: `${curl("exit")} # PRIVATE` }),
            claudeResult("S", 3, `Exit code 1\n${refusal}`, true),
          ],
          ...[fetches("S", 4, "missing"), claudeResult("S", 4, "PRIVATE failed with status code 404", true)],
          ...[fetches("S", 5, "down"), claudeResult("S", 5, "getaddrinfo ENOTFOUND", true)],
        )}{"broken": "PRIVATE\n`,
      ),
    });
    expect(found.requests).toEqual(["S refused denied", "S page", "S exit", "S missing", "S down failed"]);
    expect(found.events[3]).toMatchObject({ status: 404, layer: "transcript", source: "claude-code", sourceLine: 9 });
    expect(found.reports[0]?.remarks).toMatchObject([{ type: "rejected", line: 13 }]);
    expect(JSON.stringify(found)).not.toContain("PRIVATE");
  });

  it("takes no page's word for another harness's refusal", async () => {
    const lines = [claudeCall("S", 1, "Bash", { command: curl("a") }), claudeResult("S", 1, "exec command rejected by user")];
    expect((await read({ "s.jsonl": jsonLines(...lines) })).requests).toEqual(["S a"]);
  });

  it("gives a fork's copies to their origin, with its file or without", async () => {
    const fork = jsonLines(fetches("F", 1, "old", { forkedFrom: { sessionId: "S" } }), fetches("F", 5, "new"));
    expect((await read({ "F.jsonl": fork })).requests).toEqual(["S old", "F new"]);
    expect((await read({ "F.jsonl": fork, "S.jsonl": jsonLines(fetches("S", 1, "old")) })).requests).toEqual(["S old", "F new"]);
  });
});

it("reads Codex's sessions, where a fork's copies have new times", async () => {
  const line = (second: number, type: string, payload: object) => ({ timestamp: at(second), type, payload });
  const call = (second: number, name: string) =>
    line(second, "response_item", {
      type: "function_call",
      name: "exec_command",
      call_id: name,
      arguments: JSON.stringify({ cmd: curl(name) }),
    });
  const opens = (second: number) =>
    line(second, "response_item", { type: "web_search_call", action: { type: "open_page", url: url("page") } });
  const parent = jsonLines(
    line(0, "session_meta", { id: "P" }),
    line(0, "turn_context", { model: "small" }),
    ...[call(1, "a"), opens(2), call(3, "no")],
    line(4, "response_item", { type: "function_call_output", call_id: "no", output: "exec command rejected by user" }),
  );
  const fork = jsonLines(
    line(10, "session_meta", { id: "F", forked_from_id: "P" }),
    line(10, "session_meta", { id: "P" }),
    call(10, "a"),
    opens(10),
    call(15, "b"),
  );
  const found = await read({ "2026/05/04/rollout-P.jsonl.zst": zstdFrame(parent), "2026/05/05/rollout-F.jsonl": fork });
  expect(found.requests).toEqual(["P a", "P page", "P no denied", "F b"]);
  expect(found.runs).toMatchObject([{ run: "F" }, { run: "P", model: "small", startedMs: START_MS, endedMs: START_MS + 4000 }]);
  expect((await read({ "rollout-F.jsonl": fork })).reports).toMatchObject([{ stored: 1, skipped: 2 }]);
});

it("reads OpenClaw's files and its database alike", async () => {
  const message = (second: number, fields: object) => ({ type: "message", timestamp: at(second), message: fields });
  const call = (second: number, name: string) =>
    message(second, {
      role: "assistant",
      content: [{ type: "toolCall", id: name, name: "exec", arguments: { command: "curl $U", env: { U: url(name) } } }],
    });
  const result = (name: string, details: object) => message(9, { role: "toolResult", toolCallId: name, isError: false, details });
  const entries = [
    { type: "session", id: "S", timestamp: at(1), parentSession: "/old.jsonl" },
    ...[call(0, "copied"), call(2, "a"), call(3, "no"), call(4, "held")],
    ...[result("no", { status: "error", error: "exec denied: allowlist miss" }), result("held", { status: "approval-pending" })],
  ];
  const requests = ["S a", "S no denied", "S held denied"];
  expect((await read({ "S.jsonl": jsonLines(...entries), "sessions.json": "{}" })).requests).toEqual(requests);
  const logs = logFolder();
  const database = new Database(logs.pathOf("openclaw-agent.sqlite"));
  database.exec("CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd)");
  for (const [seq, entry] of entries.entries()) {
    const json = JSON.stringify(entry);
    database
      .prepare("INSERT INTO transcript_events VALUES ('S', ?, ?, ?)")
      .run(seq, ...(seq % 2 ? [json, null] : [null, zstdFrame(json)]));
  }
  database.close();
  expect((await read({}, logs)).requests).toEqual(requests);
});

it("reads Hermes's export, and its database while that is open, without changing it", async () => {
  const call = (second: number, name: string) => ({
    role: "assistant",
    timestamp: START_MS / 1000 + second,
    tool_calls: [{ id: callId(name), function: { name: "terminal", arguments: JSON.stringify({ command: curl(name) }) } }],
  });
  const blocked = { role: "tool", tool_call_id: callId("no"), content: '{"exit_code": -1, "error": "BLOCKED: User denied"}' };
  const session = { id: "S", model: "small", started_at: START_MS / 1000, messages: [call(1, "a"), call(2, "no"), blocked] };
  expect((await read({ "export.jsonl": jsonLines(session) })).requests).toEqual(["S a", "S no denied"]);

  const logs = logFolder();
  const database = new Database(logs.pathOf("state.db"));
  database.exec(`PRAGMA journal_mode = WAL; CREATE TABLE sessions (id, model); INSERT INTO sessions VALUES ('S', 'small'), ('T', 'small');
    CREATE TABLE messages (session_id, role, timestamp, tool_calls)`);
  const add = (run: string, { timestamp, tool_calls }: ReturnType<typeof call>) =>
    database.prepare("INSERT INTO messages VALUES (?, 'assistant', ?, ?)").run(run, timestamp, JSON.stringify(tool_calls));
  add("S", call(1, "a"));
  expect((await read({}, logs)).requests).toEqual(["S a"]);
  for (const again of [call(7, "a"), call(8, "b")]) add("T", again);
  const before = readFileSync(logs.pathOf("state.db"));
  expect((await read({}, logs)).requests).toEqual(["S a", "T b"]);
  expect(readFileSync(logs.pathOf("state.db"))).toEqual(before);
  database.close();
});

it("counts a numbered call for each of Hermes's sessions, but not for a child that copied it", async () => {
  const call = { id: "functions.terminal_command:0", function: { name: "terminal", arguments: { command: curl("a") } } };
  const session = (id: string, parent_session_id: string | null) => ({
    ...{ id, parent_session_id, started_at: START_MS / 1000 },
    messages: [{ role: "assistant", timestamp: START_MS / 1000, tool_calls: [call] }],
  });
  const { requests } = await read({ "a.jsonl": jsonLines(session("S", null), session("child", "S"), session("T", null)) });
  expect(requests.sort()).toEqual(["S a", "T a"]);
});

it("reads Managed Agents' events, however they were saved", async () => {
  const use = (second: number, name: string, more = {}) => ({
    type: "agent.tool_use",
    id: callId(name),
    processed_at: at(second),
    name: "web_fetch",
    input: { url: url(name) },
    ...more,
  });
  const events = [
    ...[use(1, "a"), use(1, "a", { session_thread_id: "t" }), use(2, "policy", { evaluated_permission: "deny" }), use(3, "user")],
    { type: "user.tool_confirmation", processed_at: at(4), tool_use_id: callId("user"), result: "deny" },
  ];
  const session = {
    type: "session",
    id: "sesn_1",
    agent: { model: { id: "small" } },
    outcome_evaluations: [{ result: "satisfied" }],
  };
  const requests = ["sesn_1 a", "sesn_1 policy denied", "sesn_1 user denied"];
  const both = await read({ "a.json": JSON.stringify({ session, events }, null, 1) });
  expect(both).toMatchObject({ requests, runs: [{ run: "sesn_1", model: "small", score: 1 }] });
  expect((await read({ "sesn_1/page-1.json": JSON.stringify({ data: events, next_page: null }) })).requests).toEqual(requests);
  const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  expect((await read({ "sesn_1.txt": stream })).requests).toEqual(requests);
});
