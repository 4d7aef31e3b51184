import { expect, it } from "vitest";
import { eve, T0 } from "../testing/examples";
import { parse, recordOf } from "../testing/parse";

const FROM_RESOLVER = { src_ip: "10.1.0.2", src_port: 53, dest_ip: "10.1.0.4", dest_port: 41000 };
const TO_RESOLVER = { dest_ip: "10.1.0.2", dest_port: 53 };

it("times a flow by its start, not by when it was flushed", () => {
  const flow = {
    start: "2026-03-02T08:00:00.000000+0000",
    end: "2026-03-02T08:00:03.000000+0000",
    bytes_toserver: 7,
    action: "drop",
  };
  const expected = { timeMs: T0 - 7_200_000, durationMs: 3000, bytesSent: 7, decision: "denied" };
  expect(recordOf("suricata-eve", [eve("flow", { flow })])).toMatchObject(expected);
});

it.each([
  [1, FROM_RESOLVER, { type: "answer", rrname: "a.example", ttl: 9, rdata: "203.0.113.7" }],
  [2, TO_RESOLVER, { version: 2, type: "answer", rrname: "a.example", grouped: { A: ["203.0.113.7"] } }],
  [
    3,
    FROM_RESOLVER,
    {
      version: 3,
      type: "response",
      queries: [{ rrname: "a.example" }],
      answers: [{ rdata: "b.example" }, { rdata: "203.0.113.7" }],
    },
  ],
])("gives a version %i DNS response to its query", (_, ends, dns) => {
  const query = eve("dns", { ...TO_RESOLVER, dns: { type: "query", rrname: "a.example" } });
  const [request, response] = parse("suricata-eve", [query, eve("dns", { ...ends, dns })]).records;
  expect(request.connection.role).toBe("request");
  expect(response).toMatchObject({
    client: "10.1.0.4",
    host: "a.example",
    answers: ["203.0.113.7"],
    connection: { key: request.connection.key, role: "opening" },
  });
});

it("takes no bytes from the events that repeat a flow's", () => {
  const lines = [
    eve("fileinfo", { http: { length: 9 } }),
    eve("alert", { flow: { bytes_toserver: 9 } }),
    { event_type: "stats" },
  ];
  expect(parse("suricata-eve", lines)).toMatchObject({ records: [{ bytesSent: null, bytesReceived: null }], rejected: [] });
});

it("takes an event that a reply raised for its client's connection", () => {
  const reply = { src_ip: "203.0.113.7", src_port: 22, dest_ip: "10.1.0.4", dest_port: 41000 };
  expect(recordOf("suricata-eve", [eve("ssh", reply)])).toMatchObject({
    client: "10.1.0.4",
    port: 22,
    connection: { role: "opening" },
  });
});

it("reads AWS Network Firewall's nested alerts and one-way flows as one connection", () => {
  const reply = { src_ip: "203.0.113.7", src_port: 80, dest_ip: "10.1.0.4", dest_port: 41000, netflow: { bytes: 9000 } };
  const events = [eve("alert", { alert: { action: "blocked" }, tls: { sni: "a.example" } }), eve("netflow", reply)];
  const [alert, flow] = parse(
    "suricata-eve",
    events.map((event) => ({ firewall_name: "egress", event })),
  ).records;
  expect(alert).toMatchObject({ host: "a.example", decision: "denied" });
  expect(flow).toMatchObject({
    client: "10.1.0.4",
    bytesReceived: 9000,
    connection: { key: alert.connection.key, observer: "netflow" },
  });
});

it("finds an HTTP/2 request's host among its headers, and takes no settings frame for a request", () => {
  const request_headers = [{ name: ":authority", value: "a.example" }];
  const { records, skipped } = parse("suricata-eve", [
    eve("http", { http: { request_headers, http_method: "GET", url: "/x", http2: { stream_id: 1 } } }),
    eve("http", { http: { http2: { stream_id: 0 } } }),
  ]);
  expect([records.map(({ url }) => url), skipped.length]).toEqual([["http://a.example/x"], 1]);
});
