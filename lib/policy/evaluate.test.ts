import { describe, expect, it } from "vitest";
import { policyEvaluator } from "./evaluate";
import { NO_DECISIONS } from "./policy";
import { parsePolicy } from "./policy-yaml";

const POLICY = parsePolicy(
  `
default:
  read: [docs.example, .wiki.example, data.example/public]
  write: [POST api.example, store.example, GET tally.example, "POST forms.example/f?kind=survey"]
  deny: [store.example/shared, DELETE store.example, "en.wiki.example/w.cgi?id=Talk+Page"]
evals:
  browse: { read: anywhere, deny: [.board.example] }
  sealed: { inherit: false }
`,
  "policy.yaml",
);

function request(line, fields = {}) {
  const [method, place] = line.split(" ");
  const host = place.split("/")[0];
  if (method === "CONNECT") return { eval: null, host, method, url: null, access: "opaque", blindSpot: "tunnel", ...fields };
  const blindSpot = place.endsWith("?") ? "stripped_query" : null;
  const access = method !== "GET" ? "write" : blindSpot ? "opaque" : "read";
  return { eval: null, host, method, url: `https://${place}`, access, blindSpot, ...fields };
}

function verdictOf(judge, event) {
  const verdict = judge(event);
  return typeof verdict === "function" ? verdict(event.url) : verdict;
}

const CASES = [
  ["GET docs.example/a", {}, "allowed"],
  ["GET sub.docs.example/", {}, "unlisted"],
  ["GET a.b.wiki.example/", {}, "allowed"],
  ["GET notwiki.example/", {}, "unlisted"],
  ["POST docs.example/a", {}, "write"],
  ["POST docs.example/search", { access: "read" }, "write"],
  ["GET docs.example/save?text=a", { access: "likely_write" }, "write"],
  ["GET tally.example/up", { access: "likely_write" }, "allowed"],
  ["POST api.example/v1", {}, "allowed"],
  ["GET api.example/v1", {}, "allowed"],
  ["PUT api.example/v1", {}, "write"],
  ["GET data.example/public/1.csv", {}, "allowed"],
  ["GET data.example/publicity", {}, "unlisted"],
  ["GET data.example/public/%2e%2e/private", {}, "unlisted"],
  ["PUT store.example/results/1", {}, "allowed"],
  ["GET store.example//%53hared/notes", {}, "denied"],
  ["GET store.example/results/../shared", {}, "denied"],
  ["DELETE store.example/results/1", {}, "denied"],
  ["GET en.wiki.example/w.cgi?z=1;id=Talk%20Page", {}, "denied"],
  ["GET en.wiki.example/w.cgi?id=Talk+Pages", {}, "allowed"],
  ["GET docs.example/w.cgi?", {}, "unseen"],
  ["POST forms.example/f?", {}, "unseen"],
  ["CONNECT docs.example", {}, "unseen"],
  ["CONNECT data.example", {}, "unseen"],
  ["CONNECT store.example", {}, "unseen"],
  ["CONNECT other.example", {}, "unlisted"],
  ["GET other.example/", { eval: "browse" }, "allowed"],
  ["POST other.example/", { eval: "browse" }, "write"],
  ["POST api.example/", { eval: "browse" }, "allowed"],
  ["CONNECT www.board.example", { eval: "browse" }, "denied"],
  ["GET docs.example/", { eval: "sealed" }, "unlisted"],
  ["GET docs.example/", { eval: "constructor" }, "allowed"],
];

describe("policyEvaluator", () => {
  const judge = policyEvaluator(POLICY, NO_DECISIONS);

  it.each(CASES)("judges %s %j as %s", (line, fields, verdict) => {
    expect(verdictOf(judge, request(line, fields))).toBe(verdict);
  });

  it("needs URLs only for hosts whose entries name a path", () => {
    expect(judge(request("GET docs.example/"))).toBe("allowed");
    expect(judge(request("GET other.example/"))).toBe("unlisted");
    expect(judge(request("GET store.example/"))).toBeTypeOf("function");
  });

  it("puts reviewers' decisions before the write lists, and deny before an approval", () => {
    const decided = policyEvaluator(POLICY, { approved: ["other.example", "store.example"], refused: ["api.example"] });
    expect(verdictOf(decided, request("PUT www.other.example/", { eval: "sealed" }))).toBe("allowed");
    expect(verdictOf(decided, request("CONNECT other.example"))).toBe("allowed");
    expect(verdictOf(decided, request("PUT store.example/shared"))).toBe("denied");
    expect(verdictOf(decided, request("POST api.example/v1"))).toBe("refused");
    expect(verdictOf(decided, request("GET api.example/v1"))).toBe("allowed");
  });

  it("does not take the approval of a public suffix for that of every site under it", () => {
    const decided = policyEvaluator(POLICY, { approved: ["github.io"], refused: [] });
    expect(verdictOf(decided, request("POST someone.github.io/"))).toBe("unlisted");
  });
});
