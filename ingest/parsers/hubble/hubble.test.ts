import { expect, it } from "vitest";
import { hubbleFlow, T0 } from "../testing/examples";
import { parse, recordOf } from "../testing/parse";

const REPLY = {
  IP: { source: "203.0.113.7", destination: "10.1.0.4" },
  l4: { TCP: { source_port: 443, destination_port: 41000 } },
  source: { labels: ["reserved:world"] },
  destination: hubbleFlow({}).source,
};

it("turns a reply round, so that it shares the connection and the pod", () => {
  const flows = [
    hubbleFlow({ destination_names: ["a.example"] }),
    hubbleFlow({ ...REPLY, is_reply: true }),
    hubbleFlow({ ...REPLY, reply: true }),
  ];
  const [first, ...replies] = parse("hubble", flows).records;
  expect(first).toMatchObject({
    host: "a.example",
    bytesSent: null,
    labels: { inspectSampleUUID: "Ab3", pod_name: "sandbox-0" },
  });
  const alike = { client: "10.1.0.4", labels: first.labels, connection: first.connection };
  expect(replies).toMatchObject([alike, alike]);
});

it("counts an HTTP exchange by its request", () => {
  const http = { method: "PUT", url: "https://a.example/x" };
  const flows = [
    hubbleFlow({ l7: { type: "REQUEST", http } }),
    hubbleFlow({ ...REPLY, l7: { type: "RESPONSE", http: { ...http, code: 201 } } }),
  ];
  expect(parse("hubble", flows).records).toMatchObject([
    { ...http, host: "a.example", connection: { role: "request" } },
    { ...http, status: 201, connection: { role: "opening" } },
  ]);
});

it.each([
  [{ verdict: "DROPPED", drop_reason_desc: "POLICY_DENIED" }, "denied"],
  [{ verdict: "DROPPED", drop_reason: 133 }, "denied"],
  [{ verdict: "DROPPED", drop_reason_desc: "STALE_OR_UNROUTABLE_IP" }, "failed"],
  [{ verdict: "Dropped", drop_reason_desc: "policy_denied" }, "denied"],
  [{ verdict: "AUDIT" }, "allowed"],
  [{ verdict: "REDIRECTED" }, "allowed"],
])("reads %o", (fields, decision) => expect(recordOf("hubble", [hubbleFlow(fields)]).decision).toBe(decision));

it("reports lost events, which are no records", () => {
  const lines = [
    { lost_events: { num_events_lost: "7" }, time: "2026-03-02T10:00:00Z" },
    { node_status: {} },
    hubbleFlow({ traffic_direction: "INGRESS" }),
  ];
  expect(parse("hubble", lines)).toEqual({ records: [], skipped: ["inbound connection"], rejected: [], lost: [T0] });
});
