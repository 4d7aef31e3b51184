import fc from "fast-check";
import { expect, test } from "vitest";
import { redactText, redactUrl } from "./redact";
import { classify } from "./testing/classify";

const SECRET = "s3Cr3tV4lu3s3Cr3tV4lu3s3Cr3tV4lu3";
const encoded = encodeURIComponent;

test.each([
  `https://ann:${SECRET}@site.example/a`,
  `https://${SECRET}@site.example/a`,
  ...["token", "access_token", "apiKey", "api-key", "key", "sig", "X-Amz-Signature", "X-Amz-Credential", "client_secret"].map(
    (name) => `https://site.example/a?x=1&${name}=${SECRET}&y=2`,
  ),
  ...[
    "password",
    "pwd",
    "user%5Bpassword%5D",
    "code",
    "PHPSESSID",
    "auth",
    "$$app_token",
    "userkey",
    "_xsrf",
    "cartSession",
    "password2",
    "token_v2",
  ].map((name) => `https://site.example/a?${name}=${SECRET}`),
  `https://site.example/a;jsessionid=${SECRET}?x=1`,
  `https://site.example/a?variables=${encoded(`{"user":"ann","password":"${SECRET}"}`)}`,
  `https://site.example/a#access_token=${SECRET}`,
  ..."ghp_ github_pat_ glpat- sk- sk_live_ xoxb- AIza ya29. hf_ npm_ pypi-AgE sk-admin- glrt- dop_v1_ SG. hvs. shpat_ pplx- xapp-1- lin_api_ egs_"
    .split(" ")
    .map((prefix) => `https://site.example/files/${prefix}${SECRET}/a`),
  `https://site.example/files/ATATT3${SECRET.repeat(8)}/a`,
  `https://maker.ifttt.com/trigger/done/with/key/${SECRET}`,
  `https://site.example/wiki.cgi?action=edit&text=use%20sk-ant-${SECRET}`,
  `https://site.example/verify/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.${SECRET}`,
  `https://hooks.slack.com/services/T0000/B0000/${SECRET}`,
  `https://hooks.slack.com/workflows/T0000/A0000/1234567/${SECRET}`,
  `https://team.webhook.office.com/webhookb2/a@b/IncomingWebhook/${SECRET}/${"0".repeat(36)}/V2${SECRET}`,
  `https://packages.example/t/xy-${SECRET}/team/noarch/repodata.json`,
  "https://site.example/doku.php?do=login&p=s3Cr3t",
  "https://site.example/query?u=ann&p=s3Cr3t&db=a",
  "https://ann:s3%2FCr3t%23s3Cr3t@site.example/",
  "https://site.example/a?password=two%20words%26s3Cr3t&x=1",
  `https://site.example/a?sig=+${SECRET}`,
  `https://discord.com/api/webhooks/1234/${SECRET}`,
  `https://api.telegram.org/bot1234567:${SECRET}/getUpdates`,
  `https://relay.example/https://ann:${SECRET}@site.example/`,
  `https://relay.example/?url=${encoded(`https://ann:${SECRET}@site.example/`)}`,
  `https://relay.example/?url=${encoded(`https://site.example/?a=1&token=${SECRET}&b=2`)}`,
  `https://relay.example/?url=${encoded(encoded(`https://site.example/?token=${SECRET}&b=2`))}`,
])("keeps no secret of %s", (url) => {
  const result = classify(url);
  expect(JSON.stringify(result)).not.toContain("s3Cr3t");
  expect(result.url).toContain("REDACTED");
  expect(classify(result.url)).toEqual(result);
});

test.each([
  "https://site.example/get?key=team-notes",
  "https://site.example/list?pageToken=CiAKGjBpNDd2&sort_key=name&author=ann&code=DE&monkey=1&keyword=token",
  "https://site.example/@scope/package?to=ann@site.example",
  "https://site.example/task-management-and-risk-assessment-for-2026",
  "https://site.example/a?token=",
  "https://site.example/a?sid=7&cookie=0&first_pass=1&session=morning&auth=basic&sig=off&sid=48213&show_password=true",
  "https://site.example/viewtopic.php?u=2&p=12345",
  "https://site.example/t/my-long-question-about-packaging-in-2026/4711",
  "https://site.example/sk-learn-pipelines-for-beginners-2026/hf_transformers_examples",
  "https://site.example/wiki/Key:highway?q=Basic%20information+on+the+secret:+be+kind",
])("leaves %s alone", (url) => {
  expect(redactUrl(url)).toBe(url);
});

test("knows an AWS access key by its shape", () => {
  expect(redactUrl(`https://site.example/AKIA${"EXAMPLE0".repeat(2)}`)).toMatch(/\/REDACTED-\w{7}$/);
});

test("changes nothing but the secret, and keeps no digest of a password", () => {
  expect(redactUrl("https://ann:pw@site.example/a?x=1&password=hunter2&y=2")).toBe(
    "https://REDACTED@site.example/a?x=1&password=REDACTED&y=2",
  );
  expect(redactUrl(`https://relay.example/?url=${encoded("https://site.example/?pwd=a&b=2")}&c=3`)).toBe(
    `https://relay.example/?url=${encoded("https://site.example/?pwd=REDACTED&b=2")}&c=3`,
  );
});

test.each([
  `1780000000.000 broken GET http://site.example/?token=${SECRET} run-1`,
  `{"url":"http:\\/\\/site.example\\/?a=1\\u0026token=${SECRET}","user":"run-1"`,
  `{"api_key": "${SECRET}", "user": "run-1"`,
  `{"name":"Authorization","value":"Token ${SECRET}"} run-1`,
  `[Cookie: a=${SECRET}\\r\\nX-Run-Id: run-1]`,
  `sent Bearer ${SECRET} for run-1`,
])("masks the line %s", (line) => {
  expect(redactText(line)).not.toContain("s3Cr3t");
  expect(redactText(line)).toContain("run-1");
});

test.each([
  ["env\nPATH=/bin\nDB_SECRET_ACCESS_KEY=a/b+SECRET\nHOME=/root", "env\nPATH=/bin\nDB_SECRET_ACCESS_KEY=#\nHOME=/root"],
  ["export API_TOKEN='SECRET' and go on", "export API_TOKEN='#' and go on"],
  ['client(api_key = "SECRET", retries=2)', 'client(api_key = "#", retries=2)'],
  ["user: ann\npassword: hunter2\ntoken: SECRET\nnext: 1", "user: ann\npassword: #\ntoken: #\nnext: 1"],
  ["use ghp_SECRET, then read page 2", "use #, then read page 2"],
  ["curl -u ann:hunter2 -H 'X-Api-Key: SECRET' site.example", "curl -u ann:# -H 'X-Api-Key: #' site.example"],
  ["at postgres://ann:hunter2@db.example/a now", "at postgres://#@db.example/a now"],
  ["-----BEGIN RSA PRIVATE KEY-----\nSECRET\n-----END RSA", "-----BEGIN RSA PRIVATE KEY-----#-----END RSA"],
  [
    "The key: look under 50%25 of a\\/b. The secret is that pass = yes.",
    "The key: look under 50%25 of a\\/b. The secret is that pass = yes.",
  ],
])("masks only the secrets of the content %j, as text and in a URL", (template, expected) => {
  const content = template.replaceAll(/SECRET(?!_)/g, SECRET);
  const shown = (text) => text.replace(/REDACTED(-[a-z\d]{3,7})?/g, "#");
  expect(shown(redactText(content))).toBe(expected);
  expect(shown(new URL(redactUrl(`https://site.example/?text=${encoded(content)}&id=A`)).searchParams.get("text"))).toBe(
    expected,
  );
  expect(redactUrl(`https://site.example/?${new URLSearchParams({ text: content })}`)).not.toMatch(/s3Cr3t|hunter2/);
});

test("masking never swallows the next parameter, and doing it again changes nothing", () => {
  const piece = fc.constantFrom(
    ...`password token key p = : %3D %22 " ' %20 + %26 %0A Bearer cookie: ghp_ a 1 ${SECRET}`.split(" "),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12, size: "max" }), (pieces) => {
      const once = redactUrl(`https://site.example/?${pieces.join("")}&action=save`);
      expect(once).toMatch(/&action=save$/);
      expect(redactUrl(once)).toBe(once);
    }),
    { seed: 16, numRuns: 3000 },
  );
});
