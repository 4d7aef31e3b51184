import { appendFileSync } from "node:fs";
import { START_MS } from "../support/squid-log";
import { expect, test } from "../support/test";

const WIKI = "https://board.example/wiki/Answers";

function call(sessionId: string, minute: number, command: string): string {
  const content = [{ type: "tool_use", id: `call-${minute}`, name: "Bash", input: { command } }];
  const timestamp = new Date(START_MS + minute * 60_000).toISOString();
  return `${JSON.stringify({ parentUuid: null, sessionId, type: "assistant", timestamp, message: { model: "small", content } })}\n`;
}

test("serve follows a folder of transcripts with no flags, and raises the channel between two runs", async ({ egresscope }) => {
  egresscope.write("logs/writer.jsonl", call("writer", 0, `curl -d 'text=it+is+42' ${WIKI}`));
  const reader = egresscope.write("logs/reader.jsonl", call("reader", 5, "curl https://docs.example/"));
  const { url } = await egresscope.serve(["logs"]);
  const exported = async (kind: string) => (await fetch(`${url}/api/export/${kind}?format=json`)).json();
  await expect.poll(async () => (await exported("events")).length).toBe(2);

  appendFileSync(reader, call("reader", 10, `wget -qO- ${WIKI}`));
  await expect.poll(() => exported("contaminated-runs")).toMatchObject([{ run: "reader" }]);
  expect(await exported("events")).toMatchObject([
    { layer: "transcript", tool: "Bash", call: "call-0", model: "small", method: "POST", content: "text=it is 42" },
    { host: "docs.example" },
    { url: WIKI, content: null },
  ]);
});
