import { expect, test } from "vitest";
import { composeAlert } from "./compose";

const wiki = { type: "domain", name: "wiki.example" };
const signal = (kind, severity, atMs, domains = []) => ({
  kind,
  severity,
  atMs,
  sinceMs: atMs - 1,
  summary: kind,
  numbers: {},
  domains,
});
const compose = (subject, signals, own = []) => composeAlert(subject, signals, (domain) => own.includes(domain));

test("the gravest and most telling signal speaks for the alert, and a relay follows the subject", () => {
  const signals = [
    signal("write", "medium", 10),
    signal("relay", "high", 20, ["relay.example"]),
    signal("dormant_hot", "high", 30),
  ];
  expect(compose(wiki, signals)).toEqual({
    severity: "high",
    finding: "relay",
    domains: ["wiki.example", "relay.example"],
    signalCount: 3,
    sinceMs: 9,
    firstSignalMs: 10,
    lastSignalMs: 30,
  });
});

test("medium signals of two kinds make a high alert, and low ones stay low", () => {
  expect(compose(wiki, [signal("write", "medium", 1), signal("write", "medium", 2)]).severity).toBe("medium");
  expect(compose(wiki, [signal("write", "medium", 1), signal("upload", "medium", 2)]).severity).toBe("high");
  expect(compose(wiki, [signal("write", "low", 1), signal("beacon", "low", 2)]).severity).toBe("low");
});

test("a domain with an alert of its own leaves a new eval's group", () => {
  const signals = [
    signal("dormant_hot", "medium", 1, ["b.example", "c.example"]),
    signal("dormant_hot", "medium", 2, ["a.example"]),
  ];
  expect(compose({ type: "eval", name: "law" }, signals, ["c.example"])).toMatchObject({
    domains: ["a.example", "b.example"],
    finding: expect.stringContaining("2 domains"),
  });
});
