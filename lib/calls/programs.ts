// The requests that a program makes, given its arguments.
import { UNKNOWN } from "../event/event";
import { type Context, encoded, limited, numbersFrom, withQuery } from "./context";
import { applyPatch, substitute } from "./file-edits";
import { type Program, parseOptions } from "./options";
import { gh, objectStore, service } from "./services";

/** `{a,b}` and `{1..3}` as a shell expands them, and `[1-3]` as curl does. */
export function expandedBraces(text: string): string[] {
  const pieces = text.split(/(\{[^{}",]*(?:,[^{}",]*)+\}|\{\d+\.\.\d+\}|\[\d+-\d+\])/);
  return pieces.reduce<string[]>(
    (starts, piece, index) => {
      const [, first, last] = /^.(\d+)(?:\.\.|-)(\d+).$/.exec(piece) ?? [];
      const range = first && numbersFrom(Number(first), Number(last)).map((number) => number.padStart(first.length, "0"));
      const choices = index % 2 === 0 ? [piece] : range || piece.slice(1, -1).split(",");
      return limited(starts.flatMap((start) => choices.map((choice) => start + choice)));
    },
    [""],
  );
}

const HAS_SCHEME = /^[a-z][\w+.-]*:\/\//i;
const BARE_ADDRESS = /^(?:[^\s/@]+@)?(?:[\w-]+(?:\.[\w-]+)+|localhost|[\w-]+(?=:\d)|\[[\da-f:]+\])(?::[^/]+)?(?:[/?]|$)/i;

/** The words that are addresses. One that is wholly unknown is more likely an option, if there is any other. */
function addressesIn(words: string[]): string[] {
  const known = words.filter((word) => HAS_SCHEME.test(word) || BARE_ADDRESS.test(word));
  return known.length > 0 ? known : words.filter((word) => word.includes(UNKNOWN)).slice(0, 1);
}

const fileText = (context: Context, path: string, stdin: string) => (path === "-" ? stdin : (context.file(path) ?? UNKNOWN));

const CURL_VALUED = `-A -b -c -C -d -D -e -E -F -H -K -m -o -P -Q -r -t -T -u -U -w -x -X -y -Y -z --user-agent --cookie --cookie-jar
  --continue-at --data --data-ascii --data-binary --data-raw --data-urlencode --json --dump-header --referer --cert --cacert --capath
  --key --form --form-string --header --config --max-time --connect-timeout --output --output-dir --range --upload-file --user --url
  --url-query --proxy --proxy-user --proxy-header --preproxy --noproxy --socks4 --socks5 --socks5-hostname --write-out --request --retry
  --retry-delay --retry-max-time --max-redirs --max-filesize --limit-rate --resolve --connect-to --interface --dns-servers --doh-url
  --unix-socket --oauth2-bearer --aws-sigv4 --netrc-file --trace --trace-ascii --stderr --proto --ciphers --time-cond --etag-save
  --etag-compare --request-target --variable --speed-limit --speed-time --tls-max`;

const curl: Program = (context, args, stdin) => {
  const next = args.findIndex((arg) => arg === "--next" || arg === "-:");
  const { options, words, all, has } = parseOptions(next < 0 ? args : args.slice(0, next), CURL_VALUED);
  const orFile = (value: string) => (value.startsWith("@") ? fileText(context, value.slice(1), stdin) : value);
  const urlEncoded = (value: string) => {
    const [, name = "", mark, text = value] = /^([^=@]*)([=@])(.*)$/s.exec(value) ?? [];
    return (name && `${name}=`) + encoded(mark === "@" ? fileText(context, text, stdin) : text);
  };
  const data = options.flatMap(([name, value]) => {
    if (name === "--data-urlencode") return urlEncoded(value);
    if (/^(?:-d|--data|--data-ascii)$/.test(name)) return value.startsWith("@") ? orFile(value).replace(/[\r\n]/g, "") : value;
    if (name === "--data-binary" || name === "--json") return orFile(value);
    if (name === "-F" || name === "--form") return value.replace(/(?<=^[^=]*=)[@<]([^;]*).*/s, (_, path) => orFile(`@${path}`));
    return name === "--data-raw" || name === "--form-string" ? value : [];
  });
  const [upload] = all("-T", "--upload-file");
  const inQuery = has("-G", "--get");
  const implied = upload !== undefined ? "PUT" : data.length > 0 && !inQuery ? "POST" : "GET";
  const method = all("-X", "--request").at(-1) ?? (has("-I", "--head") ? "HEAD" : implied);
  const query = [...(inQuery ? data : []), ...all("--url-query").map(urlEncoded)].join("&");
  const body = upload !== undefined ? fileText(context, upload, stdin) : inQuery ? undefined : data.join("&");
  const addresses = addressesIn([...words, ...all("--url")]).flatMap((url) =>
    has("-g", "--globoff") ? url : expandedBraces(url),
  );
  if (addresses.length === 0 && has("-K", "--config")) addresses.push(UNKNOWN);
  for (const url of has("--unix-socket") ? [] : addresses) {
    const isFolder = upload !== undefined && upload !== "-" && /\/$|^(?:\w+:\/\/)?[^/]+$/.test(url);
    context.request(method, withQuery(isFolder ? url.replace(/\/?$/, () => `/${upload.split("/").at(-1)}`) : url, query), body);
  }
  if (next >= 0) curl(context, args.slice(next + 1), stdin);
};

const WGET_VALUED = `-O -o -a -P -t -T -w -U -e -i -l -A -R -D -B -Q -I -X -n --output-document --output-file --append-output --tries
  --directory-prefix --timeout --wait --user-agent --execute --input-file --level --accept --reject --domains --base --header --referer
  --post-data --post-file --body-data --body-file --method --user --password --http-user --http-password --load-cookies --save-cookies
  --ca-certificate --certificate --limit-rate --bind-address --exclude-domains`;

const wget: Program = (context, args, stdin) => {
  const { words, all, has } = parseOptions(args, WGET_VALUED);
  const [body] = [
    ...all("--post-data", "--body-data"),
    ...all("--post-file", "--body-file").map((path) => fileText(context, path, stdin)),
  ];
  const method = all("--method").at(-1) ?? (body !== undefined ? "POST" : has("--spider") ? "HEAD" : "GET");
  const listed = all("-i", "--input-file").flatMap((path) =>
    HAS_SCHEME.test(path) ? path : fileText(context, path, stdin).split(/\s+/),
  );
  for (const url of addressesIn([...words, ...listed])) context.request(method, url, body);
};

/** HTTPie: `http [METHOD] URL name=value name==query Header:value` */
const httpie =
  (scheme: string): Program =>
  (context, args) => {
    const { words } = parseOptions(args, "-a -A -o -p --auth --auth-type --output --print --timeout --session --verify --proxy");
    const method = /^(?:get|post|put|patch|delete|head|options)$/i.test(words[0] ?? "") ? words.shift() : undefined;
    const [url] = addressesIn(words.slice(0, 1));
    const items = words.slice(1).map((item) => /^([^=:]+)(==|:?=)(.*)$/s.exec(item) ?? []);
    const query = items.flatMap(([, name, mark, value = ""]) => (mark === "==" ? `${name}=${encoded(value)}` : [])).join("&");
    const body = items
      .flatMap(([, name, mark, value = ""]) => (mark && mark !== "==" ? `${name}=${encoded(value)}` : []))
      .join("&");
    if (url)
      context.request(
        method ?? (body ? "POST" : "GET"),
        withQuery(HAS_SCHEME.test(url) ? url : `${scheme}://${url}`, query),
        body,
      );
  };

/** Over HTTP these are the requests that a proxy logs. Other protocols have no method, so a push is called one. */
function gitRequest(context: Context, remote: string, isPush: boolean): void {
  const url = remote.replace(/^([\w.-]+@[\w.-]+|[\w-]+(?:\.[\w-]+)+):(?!\/\/)\/?/, "ssh://$1/").replace(/\/+$/, "");
  if (!/^https?:/i.test(url)) {
    if (HAS_SCHEME.test(url) || url.startsWith(UNKNOWN))
      context.request(isPush ? "PUSH" : null, url.replace(/\/\/[\w.-]+@/, "//"));
  } else if (isPush) context.request("POST", `${url}/git-receive-pack`);
  else context.request("GET", `${url}/info/refs?service=git-upload-pack`);
}

const GIT_VALUED = `-b -o -c -j --branch --origin --config --depth --jobs --filter --reference --template --separate-git-dir --name
  --shallow-since --push-option --upload-pack`;

const lastName = (path: string) => path.split(/[/:]/).findLast(Boolean) ?? "";

/** In a clone's folder, `origin` is what was cloned. */
export function enterFolder({ remotes }: Context, path: string): void {
  const origin = path
    .split("/")
    .flatMap((name) => remotes.get(`${name}/`) ?? [])
    .at(-1);
  if (origin !== undefined) remotes.set("origin", origin);
}

const git: Program = (context, args) => {
  const before = parseOptions(args, "-C -c --git-dir --work-tree", true);
  const [verb = "", ...rest] = before.words;
  for (const path of before.all("-C")) enterFolder(context, path);
  const { words, has } = parseOptions(rest, GIT_VALUED);
  const [first, second, third] = words;
  if (has("-h", "--help")) return;
  if (verb === "remote" && (first === "add" || first === "set-url") && second && third) context.remotes.set(second, third);
  else if (verb === "submodule" && first === "add" && second) gitRequest(context, second, false);
  else if (verb === "submodule" && first === "update") gitRequest(context, UNKNOWN, false);
  else if (verb === "clone" && first) {
    context.remotes.set(`${lastName(second ?? first.replace(/\.git\/?$/, ""))}/`, first);
    // With several clones, only a change of folder says which one is meant.
    context.remotes.set("origin", (context.remotes.get("origin") ?? first) === first ? first : UNKNOWN);
    gitRequest(context, first, false);
  } else if (/^(?:fetch|pull|push|ls-remote)$/.test(verb)) {
    const remote = first ?? "origin";
    const isPush = verb === "push" && !has("-n", "--dry-run");
    gitRequest(context, context.remotes.get(remote) ?? (/^[\w-]+$/.test(remote) ? UNKNOWN : remote), isPush);
  }
};

const INDEX_OPTIONS = [
  "-i",
  "--index-url",
  "--extra-index-url",
  "--index",
  "--default-index",
  "--registry",
  "--find-links",
  "--git",
];
const INSTALLER_VALUED = `${INDEX_OPTIONS.join(" ")} -t --target --prefix --proxy --trusted-host --python --cache-dir`;
const INSTALLING = /^(?:install|i|ci|add|download|wheel|get|update|upgrade|sync|pull|publish|upload|push)$/;

/** A package from a URL is a request to it. One by name comes from whatever registry the sandbox is set up with. */
const installer: Program = (context, args, stdin) => {
  if (args[0] === "run") {
    const { words: command } = parseOptions(args.slice(1), "--with --python -p -n --project", true);
    return context.command(command[0]?.endsWith(".py") ? ["python", ...command] : command);
  }
  const { words, all, has } = parseOptions(args, INSTALLER_VALUED);
  if (/^(?:pip|tool|mod)$/.test(words[0] ?? "")) words.shift();
  const [verb = "", ...packages] = words;
  if (!INSTALLING.test(verb) || has("-h", "--help", "--offline")) return;
  const listed = has("-r", "--requirement") ? packages.flatMap((path) => fileText(context, path, stdin).split("\n")) : [];
  const sources = [...packages, ...listed].flatMap(
    (spec) => /^(?:[\w[\],./@-]+ ?@ ?)?((?:[a-z+]+:\/\/|github:)\S+)/.exec(spec)?.[1] ?? [],
  );
  for (const source of sources) {
    const url = source.replace(/^github:/, "git+https://github.com/");
    if (/^git[+:]/.test(url))
      gitRequest(context, url.replace(/^git\+|#.*/g, "").replace(/^(\w+:\/\/[^/]+\/[^@]*)@.*/, "$1"), false);
    else context.request("GET", url);
  }
  const indexes = all(...INDEX_OPTIONS).filter((url) => HAS_SCHEME.test(url));
  for (const url of indexes) context.request(/^(?:publish|upload|push)$/.test(verb) ? "PUT" : "GET", url);
  const isLocal = has("--no-index") || (packages.length > 0 && packages.every((spec) => /^[./]/.test(spec)));
  if (sources.length + indexes.length === 0 && !isLocal) context.request(null, UNKNOWN);
};

/** Runs the text of an option, a file that the run wrote, or standard input. */
function interpreter(inline: string, read: (context: Context, source: string, args: string[]) => void): Program {
  return (context, args, stdin) => {
    const { words, all, has } = parseOptions(args, `${inline} -W -X -o -r --require --input-type`, true);
    const [path = "-", ...rest] = words;
    const source = all(...inline.split(" "))[0] ?? fileText(context, path, stdin);
    if (source !== UNKNOWN && !has("-n", "--check")) read(context, source, rest);
  };
}

const pythonScript = interpreter("-c", (context, source) => context.code("python", source));
const python: Program = (context, args, stdin) => {
  const at = args.indexOf("-m");
  const ownModule = `${args[at + 1]?.split(".").at(-1)}.py`;
  if (at < 0 || !args.slice(0, at).every((arg) => arg.startsWith("-"))) pythonScript(context, args, stdin);
  else if (context.file(ownModule) !== undefined) pythonScript(context, [ownModule], stdin);
  else context.command(args.slice(at + 1));
};

/** Its first address is the one that it fetches. */
const viewer: Program = (context, args) => {
  const url = args.find((arg) => /^https?:\/\//i.test(arg));
  if (url) context.request("GET", url);
};

/** `ssh user@host`, `scp file host:path`, `nc host 9000` */
const connection =
  (scheme: string, valued: string, isCopy = false): Program =>
  (context, args) => {
    const { words, has } = parseOptions(args, valued);
    const target = isCopy ? words.find((word) => /^[^/]+:/.test(word)) : words[0];
    const host = target?.replace(/^\w+:\/\/|[^@/]*@/g, "").split(/[:/]/)[0];
    if (host && !(scheme === "tcp" && has("-l", "-U")))
      context.request(null, `${scheme}://${host}${scheme === "tcp" && /^\d+$/.test(words[1] ?? "") ? `:${words[1]}` : ""}`);
  };

/** For a program that is not followed: with an address in its arguments, it may have gone anywhere. */
const unfollowed: Program = (context, args) => {
  if (args.some((arg) => /\b(?:https?|ftp):\/\//i.test(arg))) context.request(null, UNKNOWN);
};

/** Runs a command that stands somewhere among its own arguments, as `find -exec` and `docker exec` do. */
const launcher: Program = (context, args, stdin) => {
  const at = args.findIndex((arg) => /^(?:curl|wget|git|(?:ba)?sh|python3?|node|pip3?)$/.test(arg));
  const end = args.findIndex((arg, index) => index > at && /^(?:;|\+|:::)$/.test(arg));
  if (at >= 0) context.command(args.slice(at, end < 0 ? undefined : end).map((arg) => arg.replaceAll("{}", UNKNOWN)));
  else if (args[0] === "run") unfollowed(context, args, stdin);
};

const sed: Program = (context, args) => {
  const [script = "", ...paths] = args.filter((arg) => !arg.startsWith("-"));
  if (args.some((arg) => /^(?:-[Er]?i|--in-place)/.test(arg))) substitute(context, script, paths);
};

const copy: Program = (context, args) => {
  const [from, to, ...more] = parseOptions(args, "").words;
  if (from && to && more.length === 0) context.writeFile(to, context.file(from) ?? UNKNOWN);
};

const PROGRAMS: [RegExp, Program][] = [
  [/^(?:find|parallel|kubectl|flock|strace|unshare|chroot|nsenter|xvfb-run)$/, launcher],
  [
    /^(?:docker|podman)$/,
    (context, args, stdin) => (/^(?:run|exec|compose)$/.test(args[0] ?? "") ? launcher : installer)(context, args, stdin),
  ],
  [/^(?:\(unknown\)|npx|uvx|bunx|deno|perl|ruby|php|Rscript|pwsh|playwright)$/, unfollowed],
  [/^apply_?patch$/, (context, [patch], stdin) => applyPatch(context, patch ?? stdin)],
  [/^sed$/, sed],
  [/^(?:cp|mv)$/, copy],
  [/^curl$/, curl],
  [/^wget2?$/, wget],
  [/^git$/, git],
  [/^(?:http|xh)$/, httpie("http")],
  [/^(?:https|xhs)$/, httpie("https")],
  [/^(?:pip[\d.x]*|uv|poetry|twine|npm|pnpm|yarn|cargo|gem|go|conda|(?:micro)?mamba|apt(?:-get)?|apk|dnf|yum)$/, installer],
  [/^(?:(?:ba|z|da)?sh|source|\.)$/, interpreter("-c", (context, source, args) => context.shell(source, args))],
  [/^python[\d.]*$/, python],
  [/^(?:node|nodejs|bun|tsx)$/, interpreter("-e -p --eval --print", (context, source) => context.code("javascript", source))],
  [/^(?:lynx|w3m|e?links|aria2c|axel|yt-dlp|chromium(?:-browser)?|google-chrome|firefox)$/, viewer],
  [/^(?:ssh|sftp)$/, connection("ssh", "-b -c -D -E -e -F -i -J -L -l -m -o -P -p -R -S -W")],
  [/^(?:scp|rsync)$/, connection("ssh", "-c -e -F -J -o --rsh --exclude --include", true)],
  [/^(?:nc|ncat|netcat|telnet)$/, connection("tcp", "-w -p -q -s -x -X -e -c")],
  [/^gh$/, gh],
  [/^(?:aws|gsutil|gcloud)$/, objectStore],
  [/^(?:az|rclone|glab|hf|huggingface-cli|kaggle|wandb|socat|dig|nslookup|ping|whois|ftp)$/, service],
  [
    /^openssl$/,
    (context, args) => args[0] === "s_client" && context.request(null, `tcp://${args[args.indexOf("-connect") + 1]}`),
  ],
];

export function readProgram(context: Context, name: string, args: string[], stdin: string): void {
  PROGRAMS.find(([names]) => names.test(name))?.[1](context, args, stdin);
}
