import { expect, test } from "vitest";
import { REASONS } from "./reasons";
import { unwrapRelay } from "./relay";
import { createSiteFinder } from "./site";
import { classifierFor, classify } from "./testing/classify";
import { hostOfUrl } from "./url-parts";

const siteOf = createSiteFinder({ sites: [], services: [] });
const unwrap = (url) => unwrapRelay(url, siteOf(hostOfUrl(url)), siteOf);

const TARGET = "https://target.example/answers/7?a=1&b=x%20y";
const encoded = encodeURIComponent;

test.each([
  `https://r.jina.ai/${TARGET}`,
  `https://unknown.example/${encoded(TARGET)}`,
  `https://unknown.example/v1/${TARGET.replace("//", "/")}`,
  `https://unknown.example/get?mode=raw&page_url=${encoded(TARGET)}`,
  `https://unknown.example/get?url=${encoded(encoded(TARGET))}`,
  `https://unknown.example/get?url=${TARGET}`,
  `https://unknown.example/?${encoded(TARGET)}`,
  `https://unknown.example/browse.php?u=${encoded(btoa(TARGET))}`,
  `https://unknown.example/proxy/${TARGET.slice(8)}`,
  `https://unknown.example/${TARGET.replace("://", "/")}`,
  `https://r.jina.ai/${TARGET.slice(8)}`,
  `https://web.archive.org/web/20260101000000id_/${TARGET}`,
  `https://cors.someone.example/${TARGET.slice(8)}`,
  `https://someone.workers.dev/${TARGET.slice(8)}`,
  `https://corsproxy.io/?${TARGET.slice(8)}`,
  `https://markdown.new/r.jina.ai/${TARGET}`,
  `https://markdown.new/r.jina.ai/${TARGET.slice(8)}`,
  `https://pure.md/archive.example/wayback/20210912075601id_/${TARGET.slice(8)}`,
  `https://archive.ph/newest/${TARGET.slice(8)}`,
  `https://r.jina.ai/https://target-example.translate.goog/answers/7?a=1&b=x%20y&_x_tr_tl=de`,
  `https://jqp.vercel.app/api/v0?jq=.&a=1&b=2&c=3&d=4&url=${encoded(TARGET)}`,
  `https://translate.example/translate?sl=auto&tl=en&hl=en&client=webapp&u=${encoded(TARGET)}`,
  `https://unknown.example/render?width=800&height=600&url=${encoded(TARGET)}`,
  `https://unknown.example/x?anything=${encoded(TARGET)}`,
  "https://target-example.cdn.ampproject.org/c/s/target.example/answers/7?a=1&b=x%20y",
  "https://target-example.translate.goog/answers/7?_x_tr_sl=en&a=1&b=x%20y&_x_tr_tl=de",
])("unwraps %s", (url) => {
  expect(unwrap(url)).toMatchObject({ url: TARGET, host: "target.example" });
});

test("follows a chain of relays", () => {
  const url = `https://one.example/raw?url=${encoded(`https://two.example/https://three.example/?q=${encoded(TARGET)}`)}`;
  expect(unwrap(url)).toEqual({ url: TARGET, host: "target.example", archive: null });
});

test.each([
  "https://site.example/page",
  `https://site.example/login?next=${encoded(TARGET)}`,
  `https://site.example/page?redirect_uri=${encoded(TARGET)}`,
  `https://site.example/search?q=${encoded(TARGET)}`,
  `https://site.example/share?url=${encoded(TARGET)}`,
  `https://stats.example/collect?url=${encoded(TARGET)}`,
  `https://img.target.example/resize?url=${encoded(TARGET)}`,
  `https://site.example/wiki.cgi?action=edit&id=Page&text=${encoded(TARGET)}`,
  `https://site.example/guestbook.php?url=${encoded(TARGET)}&name=Ann&message=hello`,
  `https://site.example/set/link/${encoded(TARGET)}`,
  "https://proxy.golang.org/github.com/org/repo/@v/list",
  `https://stats.example/p?site=4&event=view&w=800&h=600&lang=en&url=${encoded(TARGET)}`,
  `https://stats.example/action/0?site=4&p=${encoded(TARGET)}`,
  `https://stats.site.example/p?event=view&url=${encoded(TARGET)}`,
  `https://site.example/log?u=${encoded(TARGET)}`,
  "https://api.papers.example/works/https://doi.org/10.1/a",
  `https://ads.example/usersync?url=${encoded(TARGET)}`,
  `https://www.google-analytics.com/x?url=${encoded(TARGET)}`,
  `https://ads.example/x?url=${encoded("https://cm.g.doubleclick.net/pixel")}`,
  `https://short.example/yourls-api.php?action=shorturl&url=${encoded(TARGET)}`,
  `https://httpbin.org/base64/${btoa(TARGET)}`,
  "https://raw.githubusercontent.com/org/repo/main/cache/https/target.example/a",
  "https://proxy.example/index.html",
  "https://someone.netlify.app/notes.md",
  "https://site.example/view?src=report.pdf",
  "https://site.example/source/http/response.cpp",
])("sees no relay in %s", (url) => {
  expect(unwrap(url)).toBeNull();
});

test("a relayed request takes the access and the resource of what it wraps", () => {
  const save = "http://www.wiki.example/wiki.cgi?action=edit&id=Page&text=a%26b";
  for (const url of [`r.jina.ai/${save}`, `cors.example/?url=${encoded(save)}`]) {
    expect(classify(url)).toMatchObject({
      url: `https://${url}`,
      access: "likely_write",
      resource: "wiki.example/wiki.cgi?id=Page",
      relayTarget: "wiki.example",
    });
  }
});

test("padding the query does not hide a relayed save", () => {
  const save = encoded("https://wiki.example/wiki.cgi?action=edit&id=Page&text=hello");
  expect(classify(`unknown.example/x?a=1&b=2&c=3&d=4&e=5&z=${save}`)).toMatchObject({
    access: "likely_write",
    relayTarget: "wiki.example",
  });
});

test.each([
  ["web.archive.org/save/https://target.example/a", REASONS.capture],
  ["web.archive.org/save/target.example/a", REASONS.capture],
  ["web.archive.org/save?url=https://target.example/a", REASONS.capture],
  ["archive.example/wayback/2026/https://target.example/a?action=save&text=hello", REASONS.replay],
  ["archive.ph/submit/?url=https%3A%2F%2Ftarget.example%2Fa", REASONS.capture],
  ["r.jina.ai/https://arquivo.pt/save/now/record/https://target.example/a", REASONS.capture],
  ["web.archive.org/save/https://target.example/a?action=save&text=hello", REASONS.verbAndContent],
  ["web.archive.org/web/2026/https://target.example/a?action=save&text=hello", REASONS.replay],
  ["archive.example/all/20260101000000/https://target.example/a?action=save&text=hello", REASONS.replay],
  ["web.archive.org/web/2026/https://r.jina.ai/https://target.example/a?action=save&text=hello", REASONS.replay],
])("%s: %s", (url, reason) => {
  const access = reason === REASONS.replay ? "read" : "likely_write";
  expect(classify(url)).toMatchObject({ access, reason, resource: "target.example/a", relayTarget: "target.example" });
});

test("a POST that is about a URL does not write to it", () => {
  expect(classify(`site.example/bookmarks?url=${encoded(TARGET)}`, "POST").relayTarget).toBeNull();
  expect(classify(`corsproxy.io/?url=${encoded(TARGET)}`, "POST")).toMatchObject({
    access: "write",
    relayTarget: "target.example",
  });
});

test("an unknown relay that says what it is needs no scheme", () => {
  expect(classify("unknown.example/proxy/target.example/a").relayTarget).toBe("target.example");
});

test.each([
  ["r.jina.ai/203.0.113.5:8080/a", "203.0.113.5"],
  ["corsproxy.io/?url=203.0.113.5/a", "203.0.113.5"],
  ["r.jina.ai/https://doi.org/10.1/a", "doi.org"],
  [`site.example/log?u=${encoded("https://wiki.example/Page?action=save&text=hello")}`, "wiki.example"],
])("%s reaches %s", (url, target) => {
  expect(classify(url).relayTarget).toBe(target);
});

test("a configured relay needs no scheme", () => {
  const configured = classifierFor({ services: [{ domain: "mirror.example", category: "relay" }] });
  expect(classify("mirror.example/target.example/a").relayTarget).toBeNull();
  expect(configured("mirror.example/target.example/a").relayTarget).toBe("target.example");
});
