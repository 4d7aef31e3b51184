// Times `ingest` on a synthetic Inspect log. Each sample has about 1 MB of JSON, shaped as Inspect writes it: every model event
// repeats the conversation so far, and long texts are attachments.
import { closeSync, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { Zip, ZipDeflate } from "fflate";
import { TOPICS } from "../../ingest/demo/names";
import { Random } from "../../ingest/demo/random";
import { isoTime } from "../../lib/time/periods";
import { measure, printTable } from "./measure";

const TURNS = 40;
const START_MS = Date.UTC(2026, 4, 4);

function sampleOf(random: Random, id: number, outputs: string[]) {
  const [messages, events, attachments]: [object[], object[], Record<string, string>] = [[], [], {}];
  const brief: object[] = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const url = `https://site-${random.zipf(2000)}.example/${random.pick(TOPICS)}/${turn}`;
    const calls = [
      { function: "bash", arguments: { command: `curl -sSL '${url}' | grep -i total | head -50` } },
      { function: "bash", arguments: { command: "cd /work && ls -la && cat notes.txt" } },
      {
        function: "python",
        arguments: { code: `import requests\nprint(requests.get("${url}", params={"page": 2}).text[:4000])` },
      },
      { function: "web_browser_go", arguments: { url } },
    ];
    const call = { id: `toolu_${random.hex(24)}`, ...calls[turn % calls.length], type: "function" };
    const [key, output, timestamp] = [random.hex(32), random.pick(outputs), isoTime(START_MS + id * 60_000 + turn * 9000)];
    const asking = { id: random.hex(22), role: "assistant", content: "Let me look at that next.", tool_calls: [call] };
    const answer = { id: random.hex(22), role: "tool", tool_call_id: call.id, content: `attachment://${key}` };
    events.push({
      event: "model",
      timestamp,
      input: [...brief],
      output: { choices: [{ message: asking }] },
      completed: timestamp,
    });
    events.push({ event: "tool", timestamp, ...call, result: answer.content, completed: timestamp });
    brief.push(asking, answer);
    messages.push(asking, { ...answer, content: output });
    attachments[key] = output;
  }
  return { id, epoch: 1, messages, scores: { match: { value: "C" } }, events, uuid: random.hex(22), attachments };
}

/** Gives the size of its JSON. */
function writeInspectLog(path: string, samples: number): number {
  const random = new Random(1);
  const line = () =>
    `"${random.pick(TOPICS)}", ${random.hex(8)}, ${random.pick(TOPICS)} and ${random.pick(TOPICS)}, ${random.around(4000)}\n`;
  const outputs = Array.from({ length: 500 }, () => Array.from({ length: 165 }, line).join(""));
  const file = openSync(path, "w");
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    writeSync(file, chunk);
  });
  let size = 0;
  const add = (name: string, json: object) => {
    const [member, bytes] = [new ZipDeflate(name, { level: 1 }), Buffer.from(JSON.stringify(json))];
    zip.add(member);
    member.push(bytes, true);
    size += bytes.length;
  };
  for (let id = 1; id <= samples; id++) add(`samples/${id}_epoch_1.json`, sampleOf(random, id, outputs));
  add("header.json", { version: 2, eval: { eval_id: "bench", task: "research", model: "synthetic" } });
  zip.end();
  closeSync(file);
  return size;
}

export async function benchTranscripts(cli: string, folder: string, samples: number): Promise<void> {
  const [log, database] = [join(folder, "samples.eval"), join(folder, "transcripts.db")];
  const size = writeInspectLog(log, samples);
  for (const suffix of ["", "-wal", "-shm"]) rmSync(database + suffix, { force: true });
  const { wallSeconds, peakMegabytes, output } = await measure(process.execPath, [
    cli,
    "ingest",
    log,
    "--json",
    "--db",
    database,
  ]);
  printTable(
    ["Inspect samples", "MB of JSON", "Requests", "Wall s", "Peak MB"],
    [[samples, size / 1e6, JSON.parse(output).files[0].stored, wallSeconds, peakMegabytes]],
  );
}
