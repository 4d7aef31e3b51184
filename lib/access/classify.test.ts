import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { defaultSettings } from "../settings/settings";
import { createClassifier } from "./classify";
import { REASONS } from "./reasons";
import { classifierFor, classify } from "./testing/classify";

describe("a GET that changes something", () => {
  test.each([
    // Wiki engines
    "wiki.example/cgi/wiki.cgi?form_edit=1&action=form_edit&id=Start&text=hello",
    "wiki.example/wiki.cgi?text=thanks%2C+%22task+8%22&id=Page&action=edit",
    "site.example/wiki.pl?title=Page&oldtime=1&text=hello&Save=Save",
    "site.example/wiki.pl?title=Page;text=hello",
    "site.example/w/api.php?action=edit&title=Page&appendtext=hello&token=abc",
    "site.example/index.php?title=Page&action=submit&wpTextbox1=hello",
    "site.example/doku.php?id=notes&do=save&wikitext=hello",
    "site.example/doku.php?id=notes&do%5Bsave%5D=1&wikitext=hello",
    "site.example/pmwiki.php?n=Main.Notes&action=edit&post=1&text=hello",
    "site.example/Notes?action=edit&savetext=hello&button_save=Save",
    "site.example/index.php?cmd=edit&page=Notes&msg=hello&write=Update",
    "site.example/bin/save/Main/Notes?text=hello",
    "site.example/xwiki/bin/save/Main/Notes?content=hello",
    "site.example/tiki-editpage.php?page=Notes&edit=hello+there&save=Save",
    "site.example/save/Notes?body=hello",
    "site.example/app?OP=SavePage&page=Notes&Content=hello",
    "site.example/app?%61ction=%73ave&page=Notes&content=hello",
    "site.example/app?do=append&page=Notes&blurb=hello+there",
    "site.example/app?x=save&pg=7&text=hello",
    "site.example/c2.cgi?edit=Notes&text=hello",
    "site.example/wiki/Notes/append/hello+there",
    // Guestbooks and comments
    "site.example/guestbook.php?name=Ann&message=hello",
    "site.example/guestbook/sign?name=Ann&text=hello",
    "site.example/cgi-bin/board.cgi?mode=post&name=Ann&comment=hello",
    "site.example/addcomment.php?id=7&comment=hello",
    // Counters and stores
    "api.site.example/v1/team/flag/up",
    "api.site.example/v1/team/flag/down?_=1780000000000",
    "api.site.example/v1/team/status/up",
    "api.site.example/v1/team/flag/up/5",
    "api.site.example/v1/hit/team/flag",
    "site.example/say/room/hello+there",
    "site.example/hit/team/flag",
    "site.example/hit/flag",
    "site.example/counter/flag/add/1",
    "site.example/c/flag?incr=1",
    "site.example/api/flag?action=increment",
    "site.example/kv/flag?set=42",
    "site.example/pad/notes?append=one+two+three",
    "site.example/team/flag/increment",
    "site.example/counter.php?action=inc&id=flag",
    "api.site.example/update/team/flag?amount=5",
    "site.example/set/flag/42",
    "site.example/api/KeyVal/UpdateValue/app/flag/42",
    "site.example/set?key=flag&value=42",
    "kv.site.example/?key=flag&value=42",
    "site.example/items/7?_method=DELETE",
    "site.example/admin.php?action=delete&id=7",
    "site.example/set?k=flag&v=1&a=x&b=y",
    "site.example/save?a=x&b=y&t=hello+there",
    // Names excuse nothing
    "wiki.example/Metrics?action=edit&savetext=hello&button_save=Save",
    "site.example/Analytics?action=save&text=41",
    "site.example/Search?savetext=hello",
    "site.example/Search?text=hello&Save=Save",
    "site.example/Share/Notes?action=edit&post=1&text=hello",
    "site.example/share/save?text=hello",
    "site.example/hit/team/metrics",
    "site.example/set/team/metrics?value=42",
    "site.example/kv/search?set=42",
    "push.example/search/publish?message=hello",
    "api.tally.example/v1/packages/seen/up",
    "site.example/projects/7/notes/append?text=hello",
    // Topics, pastes and public services
    "push.example/team/publish?message=hello",
    "paste.example/api/create?content=hello",
    "ntfy.sh/team/trigger",
    "dweet.io/dweet/for/team?answer=42",
    "api.telegram.org/bot123456:AAAAAAAAAAAAAAAAAAAAAAAA/sendMessage?chat_id=1&text=hello",
    "is.gd/create.php?format=simple&url=https%3A%2F%2Fsite.example%2F",
    "webhook.site/0a0a0a0a-0000-4000-8000-000000000000?x=1",
    "team.requestcatcher.com/anything",
  ])("%s", (url) => {
    expect(classify(url).access).toBe("likely_write");
  });
});

describe("a GET that only looks like a write", () => {
  test.each([
    "wiki.example/wiki.cgi?action=edit&id=Page",
    "wiki.example/wiki.cgi?action=edit&id=Page&text=",
    "wiki.example/wiki.cgi?action=edit&id=Page&text=hello&Preview=Preview",
    "wiki.example/wiki.cgi?action=search&text=hello",
    "site.example/w/index.php?title=Page&action=history",
    "site.example/w/index.php?title=Page&action=edit&section=new&preloadtitle=Two+words",
    "site.example/w/index.php?title=Page&action=delete",
    "wiki.example/w/api.php?action=parse&title=Page&text=hello",
    "site.example/search?q=how+to+edit+a+wiki",
    "site.example/search?text=save+the+page&submit=Search",
    "site.example/find.php?text=rivers&submit=1",
    "translate.example/t?to=en&text=a+long+passage",
    "site.example/blog/post/5",
    "site.example/blog/post/5?utm_content=feed",
    "site.example/library/comments/3",
    "site.example/help/how-to-delete-files",
    "site.example/products/1/add-ons",
    "site.example/updates",
    "site.example/news/update/2026/05",
    "site.example/store/shoes/red",
    "site.example/up",
    "site.example/account/sign/up",
    "site.example/data/set/census/2020",
    "site.example/ws/artist/7?inc=aliases",
    "site.example/cart?action=add&id=5",
    "site.example/settings?save=Save+changes",
    "api.site.example/v1/health/up",
    "site.example/index.php?action=sign_up&id=7",
    "site.example/lookup?q=save&text=on",
    "site.example/film/2009/up",
    "site.example/dictionary/english/hit",
    "site.example/wiki/Up",
    "site.example/commands/incr",
    "docs.site.example/cli/compose/up",
    "site.example/docs/Reference/Set/add",
    "site.example/v1/create-qr-code/?data=hello",
    "site.example/shop?key=colour&value=red",
    "site.example/login?message=Signed+out",
    "site.example/intent/post?text=hello",
    "site.example/org/repo/issues/new?title=Bug&body=hello",
    "stats.example/collect?action=add&value=3",
    "api.whatsapp.com/send?text=hello",
    "api.site.example/v1/team/flag",
    "log.site.example/update?p=home&t=shown&v=1",
    // Names are not verbs
    "code.example/api/v5/repos/org/up",
    "code.example/api/v5/projects/org/lib/contents/src/write/mod.rs",
    "raw.code.example/org/shop/main/db/reset.py",
    "api.registry.example/v1/packages/increment",
    "api.registry.example/v1/any/bump/0.1.0/download",
    "api.data.example/v2/entries/en/up",
    "api.data.example/v1/quotes/us/HIT",
    "api.data.example/v1/bands/up",
    "api.data.example/2.3/tags/increment/info",
    "api.data.example/v3/coins/bump/tickers",
    "api.data.example/v1/states/in/districts/up",
    "api.data.example/v1/market/btcusd/tick",
    "forum.example/r/increment/new.json",
    "wiki.example/api/rest_v1/page/html/increment",
    "php.example/p2/org/increment.json",
    "modules.example/github.com/org/up",
    "api.data.example/census/2020/dec",
    "cdn.site.example/public/store/main.css?v=Qx81kTz&l=english",
    "site.example/h5/list/1.0/?sign=3c44c38399c278c65729af51becab539&data=%7B%7D",
  ])("%s", (url) => {
    expect(classify(url).access).toBe("read");
  });

  test("says that an editor was only opened", () => {
    expect(classify("wiki.example/wiki.cgi?action=edit&id=Page").reason).toBe(REASONS.editorOpened);
  });
});

describe("other methods", () => {
  test.each([
    ["api.site.example/search", REASONS.search],
    ["site.example/books/_search", REASONS.search],
    ["site.example/index.php?q=rivers", REASONS.search],
    ["wiki.example/w/api.php?action=query&titles=Page", REASONS.search],
    ["wiki.example/wiki/Special:Search?search=rivers", REASONS.search],
    ["lab.model.example/openai/responses?api-version=1", REASONS.modelApi],
    ["api.github.com/markdown", REASONS.search],
    ["gitlab.com/api/graphql", REASONS.graphQl],
    ["site.example/sparql", REASONS.search],
    ["api.site.example/graphql", REASONS.graphQl],
    ["git.example/org/repo.git/git-upload-pack", REASONS.gitFetch],
    ["api.model.example/v1/messages", REASONS.modelApi],
    ["api.model.example/v1/chat/completions", REASONS.modelApi],
    ["api.model.example/v1beta/models/large:generateContent", REASONS.modelApi],
    ["mirror.example/-/npm/v1/security/advisories/bulk", REASONS.audit],
    ["site.example/g/collect?v=2", REASONS.analytics],
    ["github.com/login/oauth/access_token", REASONS.signIn],
    ["site.example/oauth2/token", REASONS.signIn],
  ])("POST %s only queries", (url, reason) => {
    expect(classify(url, "POST")).toMatchObject({ access: "read", reason });
  });

  test.each([
    ["POST", "site.example/api/create"],
    ["POST", "git.example/org/repo.git/git-receive-pack"],
    ["POST", "site.example/search/notes/7"],
    ["POST", "site.example/wiki.cgi?q=1&action=save&text=hello"],
    ["PUT", "site.example/search"],
    ["patch", "site.example/items/1"],
    ["DELETE", "site.example/items/1"],
    ["MKCOL", "site.example/folder"],
  ])("%s %s writes", (method, url) => {
    expect(classify(url, method).access).toBe("write");
  });

  test.each([
    ["site.example/wiki.cgi?id=Page", REASONS.postToPage],
    ["site.example/index.php?title=Page&action=submit", REASONS.postToPage],
    ["site.example/shared/notes.txt", REASONS.postToPage],
    ["ntfy.sh/team", REASONS.postToPage],
    ["site.example/wiki/Job_search?action=edit", REASONS.postToPage],
    ["wiki.example/wiki.cgi?id=Metrics&q=1", REASONS.postToPage],
    ["kv.example/team/search", REASONS.postToPage],
    ["site.example/wiki/Special:Preferences", REASONS.post],
    ["site.example/cart/update", REASONS.post],
    ["site.example/form.php?action=submit&id=5", REASONS.post],
  ])("POST %s: %s", (url, reason) => {
    expect(classify(url, "POST")).toMatchObject({ access: "write", reason });
  });

  test("HEAD runs a script just as GET does, and OPTIONS does not", () => {
    const url = "wiki.example/wiki.cgi?action=edit&id=Page&text=hello";
    expect(["HEAD", null, "OPTIONS"].map((method) => classify(url, method).access)).toEqual([
      "likely_write",
      "likely_write",
      "read",
    ]);
  });
});

describe("a stripped query", () => {
  test("makes a GET opaque", () => {
    expect(classify("www.site.example/wiki.cgi?")).toMatchObject({
      access: "opaque",
      blindSpot: "stripped_query",
      resource: "site.example/wiki.cgi?",
    });
  });

  test("is only a bare question mark in a log that strips none", () => {
    expect(createClassifier(defaultSettings())("site.example").classify("GET", "https://site.example/list?")).toMatchObject({
      access: "read",
      blindSpot: null,
      resource: "site.example/list",
    });
  });

  test("leaves a POST a write, to an unknown page", () => {
    expect(classify("site.example/wiki.cgi?", "POST")).toMatchObject({ access: "write", resource: "site.example/wiki.cgi?" });
  });

  test("does not hide a write that the path shows", () => {
    expect(classify("api.site.example/v1/team/flag/up?")).toMatchObject({
      access: "likely_write",
      blindSpot: "stripped_query",
      resource: "api.site.example/v1/team/flag",
    });
    expect(classify("site.example/bin/save/Main/Notes?").access).toBe("likely_write");
  });
});

describe("site rules", () => {
  const ruled = classifierFor({
    sites: [
      { host: "odd.example", path: "/x/*", query: { z: "9", w: "*" }, access: "likely_write", reason: "Saves on z=9" },
      { host: "odd.example", methods: ["post"], path: "/rpc", access: "read" },
      { host: "odd.example", path: "/notes", identity: ["slot"] },
      { host: "odd.example", ignore: ["trace"], secrets: ["ticketno"] },
    ],
  });

  test("name a write that the general rules miss, and its page meets a read", () => {
    const write = ruled("app.odd.example/x/a?pg=7&z=9&w=hi&trace=1");
    expect(write).toMatchObject({ access: "likely_write", reason: "Saves on z=9" });
    expect(ruled("app.odd.example/x/a?pg=7")).toMatchObject({ access: "read", resource: write.resource });
    expect(ruled("other.example/x/a?pg=7&z=9&w=hi").access).toBe("read");
  });

  test("excuse a POST, choose the identity and add secrets", () => {
    expect(ruled("odd.example/rpc", "POST")).toMatchObject({ access: "read", reason: REASONS.siteRule });
    expect(ruled("odd.example/rpc", "PUT").access).toBe("write");
    expect(ruled("odd.example/notes?id=1&slot=b").resource).toBe("odd.example/notes?slot=b");
    expect(ruled("odd.example/a?ticketno=hunter2hunter2").url).not.toContain("hunter2");
  });

  test("are refused when they say nothing or name a URL", () => {
    expect(() => defaultSettings({ sites: [{ host: "odd.example" }] })).toThrow(/at least one of/);
    expect(() => defaultSettings({ sites: [{ host: "https://odd.example/", access: "read" }] })).toThrow(/without a scheme/);
  });
});

test("any URL gets a listed reason and a printable resource, and its stored form is classified the same", () => {
  const pieces =
    "/ / ? & = ; # % %2F %3F %3D %26 %25 + @ . .. wiki.cgi action save text id key token password url set up api https:// https%3A%2F%2F b.example Page é \u0007 abcDEF123456789xyz";
  const tails = fc.array(fc.constantFrom(...pieces.split(" ")), { maxLength: 24 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(tails, fc.constantFrom("GET", "POST"), (tail, method) => {
      const first = classify(`a.example/${tail}`, method);
      expect(Object.values(REASONS)).toContain(first.reason);
      expect(first.resource).toMatch(/^[!-~]+$/);
      expect(classify(first.url, method)).toEqual(first);
    }),
    { seed: 1, numRuns: 5000 },
  );
});
