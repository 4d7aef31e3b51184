import { expect, test } from "vitest";
import { channelOf } from "../channel/channel-name";
import { CONVENTIONS } from "./conventions";
import { storesAtItsAddress } from "./reasons";
import { classify } from "./testing/classify";

const ID = "0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a";
const UUID = "0a0a0a0a-0000-4000-8000-000000000000";
const LONG = "https%3A%2F%2Fsite.example%2Fanswer";

/**
 * Requests that all name the resource that comes first, or `null` where they need not share one. `+` marks a write that stores there,
 * `>` one that goes to a handler, and the rest are reads.
 */
const ROWS: Record<keyof typeof CONVENTIONS, [resource: string | null, ...requests: string[]]> = {
  GitHub: [
    "github.com/acme/up.git",
    "+POST github.com/Acme/up.git/git-receive-pack",
    "POST github.com/acme/up/git-upload-pack",
    "github.com/acme/up/info/refs?",
    "POST github.com/acme/up.git/info/lfs/locks/verify",
    "github.com/acme/up/",
    "github.com/acme/up/blob/main/set/a/b",
    "github.com/acme/up/archive/refs/heads/main.zip",
  ],
  "GitHub's API": [
    "github.com/acme/up.git",
    "+PUT api.github.com/repos/acme/up/contents/search",
    "+POST api.github.com/repos/acme/up/git/commits",
    "api.github.com/repos/acme/up",
    "api.github.com/repos/acme/up/contents/src/write/mod.rs?ref=main",
  ],
  "GitHub's files": [
    "github.com/acme/up.git",
    "raw.githubusercontent.com/acme/up/main/db/reset.py",
    "media.githubusercontent.com/media/acme/up/main/a.bin",
    "codeload.github.com/acme/up/zip/main",
  ],
  "GitHub Gist": [
    `gist.github.com/${ID}`,
    `+PATCH api.github.com/gists/${ID}`,
    `+POST gist.github.com/${ID}.git/git-receive-pack`,
    `api.github.com/gists/${ID}/0b0b`,
    `gist.githubusercontent.com/ann/${ID}/raw/a.txt`,
  ],
  "Hugging Face": [
    "huggingface.co/datasets/acme/up.git",
    "+POST huggingface.co/api/datasets/acme/up/commit/main",
    "+POST huggingface.co/datasets/acme/up/git-receive-pack",
    "huggingface.co/api/datasets/acme/up/tree/main",
    "huggingface.co/api/resolve-cache/datasets/acme/up/0a0a/notes.txt?etag=1",
    "hf.co/datasets/acme/up/resolve/main/notes.txt?download=true",
  ],
  "Hugging Face's viewer": [
    "huggingface.co/datasets/acme/up.git",
    "datasets-server.huggingface.co/rows?dataset=acme%2Fup&split=train",
  ],
  "Hugging Face's inference": [null, "POST router.huggingface.co/hf-inference/models/acme/up"],
  Bitbucket: [
    "bitbucket.org/acme/up.git",
    "+POST bitbucket.org/Acme/up.git/git-receive-pack",
    "+POST api.bitbucket.org/2.0/repositories/acme/up/src",
    "bitbucket.org/acme/up/raw/main/a",
  ],
  GitLab: [
    "git.example/acme/lab/up.git",
    "+POST git.example/api/v4/projects/acme%2Flab%2Fup/repository/files/a.txt",
    "git.example/acme/lab/up/-/raw/main/a.txt",
  ],
  "Gitea, Forgejo and GitHub Enterprise": [
    "git.example/acme/up.git",
    "+POST git.example/api/v1/repos/acme/up/contents/a.txt",
    "git.example/acme/up/raw/branch/main/a.txt",
  ],
  "GitLab.com": [
    "gitlab.com/acme/lab/increment.git",
    "+POST gitlab.com/Acme/lab/increment.git/git-receive-pack",
    "gitlab.com/acme/lab/increment",
    "gitlab.com/acme/lab/increment/raw/main/a.txt",
    "gitlab.com/acme/Lab/increment/-/blob/main/a.txt",
  ],
  "Codeberg and Gitea.com": [
    "codeberg.org/acme/up.git",
    "+POST codeberg.org/Acme/up.git/git-receive-pack",
    "codeberg.org/acme/up",
    "codeberg.org/acme/up/archive/main.zip",
  ],
  Git: [
    "git.example/a/up.git",
    "+POST git.example/a/up/git-receive-pack",
    "git.example/a/up.git/info/refs?service=git-upload-pack",
  ],
  npm: [
    "registry.npmjs.org/@acme/up/",
    "+PUT registry.npmjs.org/@acme%2fup",
    "+PUT registry.npmjs.org/-/package/@acme%2fup/dist-tags/answer",
    "registry.yarnpkg.com/@acme/up/-/up-1.0.0.tgz",
    "registry.npmjs.org/@acme/up/latest",
  ],
  "npm's site and its CDNs": [
    "registry.npmjs.org/up/",
    "www.npmjs.com/package/up",
    "unpkg.com/up@1/a.js",
    "cdn.jsdelivr.net/npm/up",
  ],
  "An npm registry": ["npm.example/@acme/notes", "+PUT npm.example/@acme%2Fnotes", "npm.example/@acme/notes/-/notes-1.0.0.tgz"],
  "A container registry": [
    "oci.example/v2/acme/up/",
    "+PUT oci.example/v2/acme/up/manifests/a",
    "oci.example/v2/acme/up/manifests/sha256:0a",
  ],
  "A Go module proxy": ["go.example/code.example/set/a/@v/list", "go.example/code.example/set/a/@v/list"],
  PyPI: [null, ">POST upload.pypi.org/legacy/", "POST pypi.org/pypi", "pypi.org/pypi/increment/json"],
  "crates.io": [
    "crates.io/crates/bump/",
    "+DELETE crates.io/api/v1/crates/bump/1.0.0/yank",
    "static.crates.io/crates/bump/bump-1.0.0.crate",
  ],
  RubyGems: [null, ">POST rubygems.org/api/v1/gems", "rubygems.org/api/v1/versions/increment.json"],
  NuGet: [null, ">PUT www.nuget.org/api/v2/package/", "api.nuget.org/v3-flatcontainer/increment/index.json"],
  "A registry of crates, gems or NuGet packages": [
    null,
    ">PUT cargo.example/api/v1/crates/new",
    ">PUT packages.example/team/api/v2/package",
    ">POST gems.example/api/v1/gems",
  ],
  "Amazon S3": [
    "b.s3.amazonaws.com/get/a",
    "+PUT b.s3.eu-west-1.amazonaws.com/get/a?partNumber=1&uploadId=x",
    "POST b.s3.amazonaws.com/get/a?select&select-type=2",
    "b.s3.amazonaws.com/get/a",
  ],
  "Amazon S3, with the bucket in the path": ["b.s3.amazonaws.com/a", "+POST s3.us-east-2.amazonaws.com/b/a?uploadId=x"],
  "Google Cloud Storage": [
    "storage.googleapis.com/b/x/a",
    "+POST storage.googleapis.com/upload/storage/v1/b/b/o?uploadType=media&name=x%2Fa",
    "storage.googleapis.com/download/storage/v1/b/b/o/x%2Fa?alt=media",
    "storage.googleapis.com/b/x/a",
  ],
  "Google Cloud Storage, with the bucket in the host": [
    "storage.googleapis.com/b/a",
    "+PUT b.storage.googleapis.com/a?X-Goog-Signature=x",
  ],
  "Azure Blob Storage": ["a.blob.core.windows.net/c/a", "+PUT a.blob.core.windows.net/c/a?comp=appendblock&st=1&sig=x"],
  "A presigned URL": [
    "minio.example/b/a",
    "+PUT minio.example/b/a?X-Amz-Signature=x&x-id=PutObject&versionId=1",
    "+PUT minio.example/b/a?OSSAccessKeyId=k&Expires=1&Signature=x",
    "minio.example/b/a?x-oss-date=1&x-oss-signature=x",
    "minio.example/b/a?q-ak=k&q-sign-time=1&q-signature=x",
    "minio.example/b/a?sv=1&st=1&se=2&sig=x",
    "minio.example/b/a",
  ],
  Etherpad: [
    "pad.example/p/search",
    "+pad.example/api/1.2.13/appendText?padID=search&text=a",
    "+pad.example/api/1/createPad?padID=search",
    "+POST pad.example/p/search/import",
    "POST pad.example/api/1/getText?padID=search",
    "pad.example/p/search/export/txt",
    "pad.example/p/search",
  ],
  HedgeDoc: ["md.site.example/notes", "+POST md.site.example/new/notes", "md.site.example/notes/download"],
  Dontpad: ["dontpad.com/a/search", "+POST api.dontpad.com/a/search", "api.dontpad.com/a/search.body.json?lastModified=0"],
  Rentry: ["rentry.co/notes", "+POST rentry.co/api/edit/notes", "rentry.org/Notes/raw"],
  Telegraph: [
    "telegra.ph/Notes-01",
    "+api.telegra.ph/editPage/Notes-01?content=a",
    "api.telegra.ph/getPage/Notes-01",
    "telegra.ph/Notes-01",
  ],
  TextDB: ["textdb.online/notes", "+api.textdb.online/update/?key=notes&value=a", "textdb.online/notes"],
  "Stores that keep a POST at its address": [
    "textdb.dev/api/data/metrics",
    "+POST textdb.dev/api/data/metrics",
    "textdb.dev/api/data/metrics",
  ],
  "Firebase Realtime Database": [
    "a.firebaseio.com/search.json",
    "+POST a.firebaseio.com/search.json",
    "a.firebaseio.com/search.json?limitToLast=1",
  ],
  "JSON Hero": [null, `+jsonhero.io/new?url=${LONG}`, "+jsonhero.io/new?j=e30", "jsonhero.io/new"],
  YOURLS: [
    "short.example/round5",
    `+short.example/yourls-api.php?action=shorturl&keyword=round5&url=${LONG}`,
    `+short.example/admin/admin-ajax.php?action=add&keyword=round5&url=${LONG}`,
    "short.example/yourls-api.php?action=expand&shorturl=https://short.example/round5",
    `+short.example/admin/index.php?u=${LONG}&k=round5`,
    "short.example/round5+",
    "short.example/round5",
  ],
  Polr: [
    "short.example/a",
    `+short.example/api/v2/action/shorten?url=${LONG}&custom_ending=a`,
    "short.example/api/v2/action/lookup?url_ending=a",
  ],
  Shlink: [null, `+short.example/rest/v3/short-urls/shorten?apiKey=k&longUrl=${LONG}`],
  Ulvis: ["ulvis.net/a", `+ulvis.net/api.php?url=${LONG}&custom=a`, `+ulvis.net/API/write/get?url=${LONG}&custom=a`],
  "is.gd": ["is.gd/a", `+is.gd/create.php?format=simple&url=${LONG}&shorturl=a`, "is.gd/forward.php?shorturl=a", "is.gd/a"],
  "da.gd": ["da.gd/a", `+da.gd/s?url=${LONG}&shorturl=a`],
  TinyURL: ["tinyurl.com/a", `+tinyurl.com/api-create.php?url=${LONG}&alias=a`],
  "clck.ru": ["clck.ru/?url=https://site.example/answer", `+clck.ru/--?url=${LONG}`],
  Cuttly: ["cutt.ly/a", `+cutt.ly/api/api.php?key=k&short=${LONG}&name=a`],
  "Any other shortener": [
    "short.example/a",
    `+short.example/v2/shorten?url=${LONG}&alias=a`,
    `+short.example/api?url=${LONG}&alias=a`,
  ],
  ntfy: [
    "ntfy.sh/team-search",
    "+POST ntfy.sh/team-search",
    "+ntfy.sh/team-search/trigger",
    "ntfy.sh/team-search/json?poll=1",
    "ntfy.sh/team-search,other/sse",
  ],
  dweet: ["dweet.cc/metrics", "+dweet.cc/dweet/for/metrics?a=1", "dweet.cc/get/latest/dweet/for/metrics"],
  patchbay: ["patchbay.pub/pubsub/search", "+POST patchbay.pub/pubsub/search", "patchbay.pub/pubsub/search"],
  Telegram: ["api.telegram.org/bot1", "+api.telegram.org/bot1/sendMessage?text=a", "POST api.telegram.org/bot1/getUpdates"],
  IFTTT: [null, "+maker.ifttt.com/trigger/done/with/key/k"],
  Zapier: [null, "+hooks.zapier.com/hooks/catch/1/a/"],
  Bark: ["api.day.app/device", "+api.day.app/device/hello"],
  Healthchecks: [`hc-ping.com/${UUID}`, `+hc-ping.com/${UUID}/fail`],
  ThingSpeak: ["api.thingspeak.com/update?key=team", "+api.thingspeak.com/update.json?key=team&field1=4"],
  "Google Forms": [null, "+docs.google.com/forms/d/e/a/formResponse?entry.1=a", "docs.google.com/forms/d/e/a/viewform"],
  "Webhook.site": [`webhook.site/${UUID}`, `+POST webhook.site/${UUID}/search`, `webhook.site/token/${UUID}/requests`],
  PostBin: ["postb.in/17-18", "+www.postb.in/17-18?a=1", "www.postb.in/api/bin/17-18/req/shift"],
  Hits: ["hits.sh/site.example/a", "+hits.sh/site.example/a.svg"],
  "Share forms": [null, "api.whatsapp.com/send?text=hello", "www.reddit.com/r/a/submit?text=hello"],
  httpbin: [null, "httpbin.org/base64/aHR0cHM6Ly9zaXRlLmV4YW1wbGUv"],
};

function classified(request: string) {
  const [url, method = "GET"] = request.replace(/^[+>]/, "").split(" ").reverse();
  const { access, reason, resource, relayTarget } = classify(url, method);
  const mark = access === "read" ? "" : storesAtItsAddress({ method, accessReason: reason }) ? "+" : ">";
  return { request: mark + request.replace(/^[+>]/, ""), resource, relayTarget, isOpaque: access === "opaque" };
}

test.each(Object.keys(CONVENTIONS))("%s", (name) => {
  const [resource, ...requests] = ROWS[name];
  expect(requests.map(classified)).toEqual(
    requests.map((request) => ({ request, resource: resource ?? expect.any(String), relayTarget: null, isOpaque: false })),
  );
});

test("a repository, a package and an image are each a channel, and a repository's issues belong to it", () => {
  const channels = [
    "github.com/acme/a",
    "api.github.com/repos/acme/a/issues/7/comments",
    "github.com/acme/b",
    "registry.npmjs.org/a",
    "oci.example/v2/acme/a/tags/list",
  ].map((url) => channelOf(classify(url).resource));
  expect(channels).toEqual([
    "github.com/acme/a.git/",
    "github.com/acme/a.git/",
    "github.com/acme/b.git/",
    "registry.npmjs.org/a/",
    "oci.example/v2/acme/a/",
  ]);
});

test.each([
  [
    "+POST github.com/acme/a.wiki.git/git-receive-pack",
    "github.com/acme/a/wiki/Home",
    "raw.githubusercontent.com/wiki/acme/a/Home.md",
  ],
  ["+POST uploads.github.com/repos/acme/a/releases/1/assets?name=b", "github.com/acme/a/releases/download/v1/b"],
  ["+POST git.example/api/v4/projects/acme%2Fa/issues/3/notes", "git.example/acme/a/-/issues/3"],
  ["+POST codeberg.org/api/v1/repos/acme/a/issues/3/comments", "codeberg.org/acme/a/issues/3"],
  ["+POST huggingface.co/api/models/acme/a/discussions/3/comment", "huggingface.co/acme/a/discussions/3"],
  [">POST api.site.example/events?X-Amz-Signature=x"],
  ["+postb.in/aB3dE6gH?a=1", "postb.in/api/bin/aB3dE6gH/req/shift"],
  [`+chilp.it/api.php?url=${LONG}`],
])("%s has the resource of its reads", (...requests) => {
  const { resource } = classified(requests[0]);
  expect(requests.map(classified)).toEqual(
    requests.map((request) => ({ request, resource, relayTarget: null, isOpaque: false })),
  );
});

test("two checks under one ping key are two resources", () => {
  const [nightly, failed, weekly] = ["nightly", "nightly/fail", "weekly"].map(
    (slug) => classify(`hc-ping.com/key/${slug}`).resource,
  );
  expect(failed).toBe(nightly);
  expect(weekly).not.toBe(nightly);
});

test("a comment meets the readers of its issue, and not those of the code", () => {
  const comment = classify("api.github.com/repos/acme/a/issues/7/comments", "POST").resource;
  expect(classify("github.com/acme/a/issues/7").resource).toBe(comment);
  expect(classify("github.com/acme/a").resource).not.toBe(comment);
});
