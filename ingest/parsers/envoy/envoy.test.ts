import { expect, it } from "vitest";
import { EXAMPLES } from "../testing/examples";
import { parse, recordOf } from "../testing/parse";

const TIME = "[2026-03-02T10:00:00.000Z]";
const tcp = (flags, upstream, tail) => `${TIME} "- - -" 0 ${flags} - - "-" 600 7000 90 - "-" "-" "-" "-" "${upstream}" ${tail}`;
const json = (fields) => ({
  start_time: "2026-03-02T10:00:00Z",
  method: "GET",
  path: "/",
  authority: "a.example",
  response_code: 200,
  ...fields,
});

it("takes what Envoy received for the upload", () => {
  expect(recordOf("envoy", EXAMPLES.envoy[0])).toMatchObject({ bytesSent: 700, bytesReceived: 20, url: "http://wiki.example/a" });
  expect(recordOf("envoy", [json({ bytes_received: "700", bytes_sent: 20 })])).toMatchObject({
    bytesSent: 700,
    bytesReceived: 20,
  });
});

it.each(["", ' "-"', ' "-" "-"', ' upstream_reset{x} - "TLS error: 1 2 3"'])("reads the layout that inserts '%s'", (inserted) => {
  const line = `${TIME} "GET /a HTTP/2" 200 -${inserted} 1 2 3 - "192.0.2.1, 10.1.0.4" "tool" "r1" "a.example" "tcp://[2001:db8::7]:443"`;
  expect(recordOf("envoy", line)).toMatchObject({
    url: "https://a.example/a",
    client: "10.1.0.4",
    destIp: "2001:db8::7",
    bytesReceived: 2,
  });
});

it("does not let a User-Agent forge the destination", () => {
  const line = EXAMPLES.envoy[0].replace('"tool"', '"x" "r0" "trusted.example" "192.0.2.1:80"');
  expect(recordOf("envoy", line).host).toBe("wiki.example");
});

it.each([
  [tcp("-", "203.0.113.7:443", "PassthroughCluster - 203.0.113.7:443 10.1.0.4:41000 a.example -"), "a.example", "allowed"],
  [tcp("-", "203.0.113.7:443", "outbound|443||b - 10.9.0.1:443 10.1.0.4:41000 outbound_.443_._.b"), "203.0.113.7", "allowed"],
  [tcp("UH", "-", "BlackHoleCluster; - [2001:db8::7]:443 10.1.0.4:41000 - -"), "2001:db8::7", "denied"],
  [tcp("UF,URX", "203.0.113.7:443", "PassthroughCluster - 203.0.113.7:443 10.1.0.4:41000 - -"), "203.0.113.7", "failed"],
])("finds the host and the decision of a TCP line", (line, host, decision) => {
  expect(recordOf("envoy", line)).toMatchObject({ type: "tunnel", host, port: 443, decision, status: null, client: "10.1.0.4" });
});

it.each([
  [{ response_code: 502, route_name: "block_all" }, "denied"],
  [{ response_code: 403, response_code_details: "rbac_access_denied_matched_policy[none]" }, "denied"],
  [{ response_code: 403, response_flags: "UAEX" }, "denied"],
  [{ response_code: 403, response_code_details: "via_upstream" }, "allowed"],
  [{ response_code: 404, response_flags: "NR" }, "failed"],
])("infers the decision of %o", (fields, decision) => expect(recordOf("envoy", [json(fields)]).decision).toBe(decision));

it("reads Envoy Gateway's keys and the run header", () => {
  const line = json({
    authority: null,
    path: null,
    ":authority": "b.example:8080",
    "x-envoy-origin-path": "/x",
    "x-run-id": "run-1",
  });
  expect(recordOf("envoy", [line])).toMatchObject({ url: "http://b.example:8080/x", headerRun: "run-1" });
});

it("skips the inbound sidecar's copy, and counts no chatter", () => {
  const lines = [
    json({ upstream_cluster: "inbound|80||" }),
    "2026-03-02T10:00:00.000001Z\tinfo\tready",
    "[2026-03-02 10:00:00.000][1][info][main] up",
  ];
  expect(parse("envoy", lines)).toMatchObject({ records: [], skipped: ["inbound connection"], rejected: [] });
});

it.each([
  [{ response_code: 403, upstream_host: null }, "denied"],
  [{ response_code: 302, upstream_host: "-" }, "denied"],
  [{ response_code: 200, response_code_details: "direct_response" }, "denied"],
  [{ response_code: 400, upstream_host: null }, "failed"],
  [{ response_code: 403, upstream_host: "203.0.113.7:80" }, "allowed"],
  [{ response_code: 403 }, "allowed"],
  [{ response_code: 504, response_flags: "UT", upstream_host: "203.0.113.7:80" }, "allowed"],
  [{ response_code: 503, response_flags: "UC", upstream_host: "203.0.113.7:80" }, "allowed"],
  [{ response_code: 504, response_flags: "UT", upstream_host: null }, "failed"],
])("decides %j by whether the request reached the site", (fields, decision) => {
  expect(recordOf("envoy", json(fields)).decision).toBe(decision);
});

const SHOP = "outbound|80||shop.web.svc.cluster.local";
it.each([
  ["an egress waypoint", true, "inbound-vip|80|http|a.example", "203.0.113.7:80", "240.240.0.2", "10.1.0.4"],
  ["its refusal", true, "inbound-vip|80|http|a.example", null, "240.240.0.2", "10.1.0.4"],
  ["a service's waypoint", false, "inbound-vip|80|http|shop.web.svc.cluster.local", "10.1.0.7:80", "10.96.0.5", "10.1.0.4"],
  ["an egress gateway", true, "outbound|80||a.example", "203.0.113.7:80", "10.1.0.9", "10.1.0.4"],
  ["an ingress gateway", false, SHOP, "10.1.0.7:80", "10.1.0.9", "198.51.100.9"],
  ["its unrouted visitor", false, null, null, "10.1.0.9", "198.51.100.9"],
  ["one behind a load balancer", false, SHOP, "10.1.0.7:80", "10.1.0.9", "10.1.0.2"],
  ["a sidecar that believes X-Forwarded-For", true, SHOP, "10.1.0.7:80", "203.0.113.7", "198.51.100.9"],
])("tells the direction of %s by its addresses", (_, isEgress, cluster, upstream, local, remote) => {
  const { records, skipped } = parse("envoy", [
    json({
      upstream_cluster: cluster,
      upstream_host: upstream,
      upstream_local_address: "10.1.0.9:41000",
      downstream_local_address: `${local}:8080`,
      downstream_remote_address: `${remote}:52000`,
      x_forwarded_for: "198.51.100.9",
    }),
  ]);
  expect([records.length, skipped]).toEqual(isEgress ? [1, []] : [0, ["inbound connection"]]);
});

it("skips the visitors that an ingress gateway behind a load balancer could not serve", () => {
  const visit = (fields) =>
    json({
      downstream_local_address: "10.1.0.9:8080",
      downstream_remote_address: "10.1.0.2:52000",
      x_forwarded_for: "198.51.100.9",
      ...fields,
    });
  const { records, skipped } = parse("envoy", [
    visit({ upstream_cluster: SHOP, response_code: 503, response_flags: "UF" }),
    visit({ upstream_cluster: SHOP, upstream_host: "10.1.0.7:80", upstream_local_address: "10.1.0.9:41000" }),
    visit({ response_code: 404, response_flags: "NR" }),
  ]);
  expect([records, skipped.length]).toEqual([[], 3]);
});
