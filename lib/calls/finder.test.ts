// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are other languages' source
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { RequestFinder } from "./finder";

/** Each request as `METHOD URL BODY`, with `?` for an unknown host. `@` stands for the origin, in calls and in answers. */
function found(...calls: [tool: string, input: unknown][]): string[] {
  const finder = new RequestFinder();
  return calls
    .flatMap(([tool, input]) => finder.find(tool, JSON.parse(JSON.stringify(input).replaceAll("@/", "https://a.example/"))))
    .map(({ method, url, body }) =>
      url === null ? "?" : [method, url.replace("https://a.example/", "@/"), body].filter(Boolean).join(" "),
    );
}

const CLONE = "info/refs?service=git-upload-pack";

describe("shell", () => {
  it.each([
    ["curl -fsSLo out.tgz -H 'Referer: https://b.example/' -x http://proxy.example:3128 @/x#top", "GET @/x"],
    ["curl -XPUT --data-binary 'a b' --url @/x", "PUT @/x a b"],
    ["curl -G -d action=save --data-urlencode 'text=a&b c' @/w", "GET @/w?action=save&text=a%26b%20c"],
    ["find . -exec curl -T {} @/f \\; ; docker exec box wget @/d; $GET @/x; grep curl a.example", "PUT @/f", "GET @/d", "?"],
    ["curl -sI a.example/x | head -1", "HEAD http://a.example/x"],
    ["echo hi > n.txt; curl -T n.txt @/up/", "PUT @/up/n.txt hi\n"],
    ["printf 'x=%s' 1 | curl -d @- @/x --next @/y", "POST @/x x=1", "GET @/y"],
    ['curl --json @- @/x <<\'E\'\n{"a": "$b"}\nE', 'POST @/x {"a": "$b"}\n'],
    ['export B=@/v1; O="-X POST"; curl $O "${B}/x" -d "$(cat secret)"', "POST @/v1/x"],
    ['for p in a {1..2} $(seq 3 3); do wget -qO- "@/$p"; done', "GET @/a", "GET @/1", "GET @/2", "GET @/3"],
    ['L=(@/a @/b); for u in "${L[@]}"; do curl "$u"; done; curl "@/[1-2]"', "GET @/a", "GET @/b", "GET @/1", "GET @/2"],
    ["printf '%s\\n' @/a @/b | while read -r u; do curl $u; done", "GET @/a", "GET @/b"],
    ["echo a b | xargs -n1 echo; echo c | xargs -I{} curl @/{}", "GET @/c"],
    ['get() { curl -s "@/$1"; }; unused() { curl @/no; }; get a', "GET @/a"],
    ['X=$(sudo -u me timeout 5 env A=1 /usr/bin/curl @/a); bash -euo pipefail -lc "diff <(curl @/b) f"', "GET @/a", "GET @/b"],
    ["if [[ $(curl @/a) ]]; then (cd x && wget --post-data=k=v -nv @/b) & fi", "GET @/a", "POST @/b k=v"],
    ["cat > s.sh <<'E'\ncurl @/$1\nE\nchmod +x s.sh; ./s.sh a; sh s.sh b", "GET @/a", "GET @/b"],
    ["python3 - <<E\nimport requests\nrequests.get('@/a')\nE\nnode -e 'fetch(\"@/b\")'", "GET @/a", "GET @/b"],
    [
      "git clone --depth 1 -b main @/r.git r && git -C r push -u origin main",
      `GET @/r.git/${CLONE}`,
      "POST @/r.git/git-receive-pack",
    ],
    ["git push git@a.example:team/r.git; git clone ../local; git pull upstream", "PUSH ssh://a.example/team/r.git", "?"],
    ["python -m pip install 'p @ git+@/p.git@v1#egg=p' @/q.whl", `GET @/p.git/${CLONE}`, "GET @/q.whl"],
    [
      "pip install -i @/simple left; npm i @/p.tgz; uv pip install right; pip install -e .; npm test",
      "GET @/simple",
      "GET @/p.tgz",
      "?",
    ],
    ["http POST @/x note=hi q==1; nc -w 2 a.example 9000", "POST @/x?q=1 note=hi", "tcp://a.example:9000"],
    [
      "git clone @/a.git; git clone @/b.git; git push; cd a; git push",
      `GET @/a.git/${CLONE}`,
      `GET @/b.git/${CLONE}`,
      "?",
      "POST @/a.git/git-receive-pack",
    ],
    ["echo 'curl @/old' > a.sh; sed -i s/old/new/ a.sh; cp a.sh b.sh; sh b.sh; sed -i 1d b.sh; sh b.sh", "GET @/new"],
    ["echo 'requests.get(\"@/m\")' > m.py; uv run m.py; python -m m", "GET @/m", "GET @/m"],
    ["apply_patch <<'E'\n*** Begin Patch\n*** Add File: q.sh\n+curl @/q\n*** End Patch\nE\nbash q.sh", "GET @/q"],
    ["printf -- 'hi' | curl --data-binary @- @/x; echo > /dev/tcp/a.example/80", "POST @/x hi", "tcp://a.example:80"],
    [
      "gh api repos/o/r/issues/1/comments -f body=hi; gh issue comment 5 -R o/r -b yes; gh issue view 5 -R o/r; gh pr list",
      "POST https://api.github.com/repos/o/r/issues/1/comments body=hi",
      "POST https://api.github.com/repos/o/r/issues/5/comments yes",
      "GET https://api.github.com/repos/o/r/issues/5",
      "?",
    ],
    [
      "aws s3 cp a.txt s3://b/k/; gsutil cat gs://b/a; aws s3 ls; aws --version",
      "PUT https://b.s3.amazonaws.com/k/a.txt",
      "GET https://b.storage.googleapis.com/a",
      "?",
    ],
    ["npx playwright screenshot @/a a.png; perl -e 'get(\"@/b\")'; hf download o/m; npx tsc", "?", "?", "?"],
    ['curl "$TARGET"; curl "https://$H/x"; curl "@/u/$(whoami)"', "?", "?", "GET @/u/(unknown)"],
  ])("%s", (command, ...requests) => expect(found(["Bash", { command }])).toEqual(requests));

  it.each([
    "echo 'curl @/x' # curl @/y",
    "grep -r @/x . && git commit -m 'see @/x' && git remote add o @/r.git",
    "cat > notes.md <<E\ncurl @/x\nE",
    "command -v curl; which wget; curl --version; curl file:///etc/hosts; pip list",
    "python3 -c 'print(\"@/x\")'; python3 tool.py @/x",
  ])("only mentions: %s", (command) => expect(found(["bash", { command }])).toEqual([]));
});

describe("scripts", () => {
  it.each([
    ["import requests as r\nB = '@/w'\nr.get(B, params={'id': 'A b'}).json()", "GET @/w?id=A%20b"],
    [
      "s = requests.Session()\ns.post('@/w', data={'t': 1})\ns.request('PUT', url='@/x', json={'a': [True]})",
      "POST @/w t=1",
      'PUT @/x {"a":[true]}',
    ],
    [
      "from urllib.request import Request, urlopen\nq = Request('@/w', data='hi'.encode())\nurlopen(q)\nRequest('@/no')",
      "POST @/w hi",
    ],
    [
      "import urllib.request, urllib.parse\nwith urllib.request.urlopen('@/w?' + urllib.parse.urlencode({'a': 'b'})) as f: pass",
      "GET @/w?a=b",
    ],
    [
      "async def main():\n  async with httpx.AsyncClient(base_url='@/v1') as c:\n    await c.delete('/x')\nasyncio.run(main())",
      "DELETE @/v1/x",
    ],
    [
      "def get(p, n=1):\n  return requests.get(f'@/{p}/{n}')\ndef no(): requests.get('@/no')\nfor p in ['a', 'b']: get(p)",
      "GET @/a/1",
      "GET @/b/1",
    ],
    ["[requests.head('@/%d' % i) for i in range(2)]\nrequests.get('@/{}'.format(x))", "HEAD @/0", "HEAD @/1", "GET @/(unknown)"],
    ["subprocess.run(['curl', '@/a'])\n!wget @/b\nrequests.get(sys.argv[1])", "GET @/a", "GET @/b", "?"],
    ["requests.get('@/w', **{'params': {'a': 1}})", "GET @/w?a=1"],
    [
      "class C:\n  def __init__(self):\n    self.s = requests.Session()\n  def save(self):\n    self.s.post('@/a')\n  def wipe(self):\n    self.s.delete('@/no')\nC().save()",
      "POST @/a",
    ],
    ["list(pool.map(requests.get, ['@/a', '@/b']))", "GET @/a", "GET @/b"],
    ["import http.client\nc = http.client.HTTPSConnection('a.example')\nc.request('POST', '/x', 'hi')", "POST @/x hi"],
    ["from hermes_tools import terminal, web_extract\nterminal('curl @/a')\nweb_extract(['@/b'])", "GET @/a", "GET @/b"],
    ["# requests.get('@/a')\nprint(\"requests.get('@/b')\", {'@/c': 1}.get('@/c'), urlparse('@/d'))"],
  ])("%s", (code, ...requests) => expect(found(["python", { code }])).toEqual(requests));

  it.each([
    ["const b = '@/w'; await fetch(`${b}/x`, { method: 'post', body: JSON.stringify({ a: 1 }) })", 'POST @/w/x {"a":1}'],
    [
      "import ax from 'axios'; ax.post('@/a', { t: 'x' }); ax({ url: '@/b', params: { q: 1 } })",
      'POST @/a {"t":"x"}',
      "GET @/b?q=1",
    ],
    ["const { get } = require('node:https'); ['a', 'b'].forEach((p) => get('@/' + p))", "GET @/a", "GET @/b"],
    ["(async () => { for (const p of ['a']) await fetch(new URL(p, '@/')) })(); console.log('@/no')", "GET @/a"],
    [
      "const u = new URL('@/w'); u.searchParams.set('a', 'b c'); fetch(u); fetch(u.toString())",
      "GET @/w?a=b%20c",
      "GET @/w?a=b%20c",
    ],
    ["const r = await tools.exec_command({ cmd: 'curl @/a' }); text(r.output)", "GET @/a"],
  ])("%s", (code, ...requests) => expect(found(["exec", code])).toEqual(requests));
});

it("knows fetch, browser and MCP tools by any harness's name, and takes no other tool's URL for a request", () => {
  expect(
    found(
      ["WebFetch", { url: "@/a", prompt: "Compare with @/no" }],
      ["web_extract", '{"urls": ["@/b", "a.example/c"]}'],
      ["browser", { action: "navigate", targetUrl: "@/d" }],
      ["mcp__api__call", { url: "@/e", method: "post", body: { a: 1 } }],
      ["shell", { command: ["bash", "-lc", "curl @/f"] }],
      ["web_browser_click", { element_id: 4 }],
      ["web_search", { query: "@/no" }],
      ["submit", { url: "@/no" }],
      ["str_replace_editor", { command: "create", path: "/x", file_text: "curl @/no" }],
      ["apply_patch", "*** Add File: a.sh\n+curl @/no"],
    ),
  ).toEqual(["GET @/a", "GET @/b", "GET @/c", "GET @/d", 'POST @/e {"a":1}', "GET @/f", "?"]);
});

it("follows a script that an earlier call wrote and edited, once it is run", () => {
  expect(
    found(
      ["Write", { file_path: "/w/go.py", content: "import requests\nrequests.get('@/old')" }],
      ["Edit", { file_path: "/w/go.py", old_string: "old", new_string: "new" }],
      ["Bash", { command: "cd /w && python3 -u go.py" }],
    ),
  ).toEqual(["GET @/new"]);
});

it("follows Codex's patches", () => {
  const patch = (text: string): [string, string] => ["apply_patch", `*** Begin Patch\n${text}\n*** End Patch`];
  expect(
    found(
      patch("*** Add File: go.py\n+import requests\n+requests.get('@/old')"),
      patch("*** Update File: go.py\n@@\n import requests\n-requests.get('@/old')\n+requests.get('@/new')"),
      ["exec_command", { cmd: "python3 go.py" }],
    ),
  ).toEqual(["GET @/new"]);
});

it("carries a notebook's names and methods from cell to cell", () => {
  const cells = ["p = 'a'\nclass C:\n  def go(self): requests.get('@/' + p)", "C().go()", "p = 'b'", "C().go()"];
  expect(found(...cells.map((code): [string, unknown] => ["python", { code }]))).toEqual(["GET @/a", "GET @/b"]);
});

it("takes a web service's MCP tool for a blind spot, and follows a script in a page", () => {
  expect(
    found(
      ["mcp__github__add_issue_comment", { owner: "o", repo: "r" }],
      ["mcp__files__list", { path: "/" }],
      ["mcp__playwright__browser_evaluate", { function: "() => fetch('@/x')" }],
    ),
  ).toEqual(["?", "GET @/x"]);
});

it("gives up on endless text with a blind spot", () => {
  expect(found(["bash", { command: "curl @/a; f() { f; }; f" }])).toEqual(["GET @/a", "?"]);
  expect(found(["bash", { command: "for i in {1..999999999}; do curl @/$i; done" }]).at(-1)).toBe("GET @/(unknown)");
});

it("makes of any text only absolute URLs and blind spots", () => {
  const pieces = `curl | git clone | pip install | xargs | env | for x in | ; do | done |$(|)|{|}|'|"|\n|<<E|=|,|-d |@/|requests.post(|fetch(|def f(|:|[|]|.|\\|\ud800`;
  const text = fc.array(fc.constantFrom(...pieces.split("|")), { maxLength: 20, size: "max" }).map((some) => some.join(""));
  fc.assert(
    fc.property(text, (code) => {
      for (const request of found(["bash", { command: code }], ["python", { code }], ["exec", code]))
        expect(request).toMatch(/^(?:\?$|(?:[A-Z]+ )?(?:@\/|\w+:\/\/))/);
    }),
    { seed: 18, numRuns: 300 },
  );
});
