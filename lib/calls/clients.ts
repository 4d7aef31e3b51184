// What calls to the usual libraries of Python and JavaScript request, or make of the text that they are given.
import { UNKNOWN } from "../event/event";
import { type Context, encoded, limited, MAX_TEXT_LENGTH, numbersFrom, withQuery } from "./context";

export interface Arguments {
  args: Value[];
  named: Map<string, Value>;
}

/** Something that the script did not define, by its dotted name, such as `requests.Session().get`. */
export class Outside {
  constructor(
    readonly name: string,
    /** The arguments of the last call in its name. A name that starts with a dot is a method of the first of them. */
    readonly madeWith: Arguments = { args: [], named: new Map() },
  ) {}
}

type Defined = (args: Value[], named: Map<string, Value>) => Value;
export type Value = string | number | boolean | null | Value[] | Map<string, Value> | Outside | Defined;

export function textOf(value: Value | undefined): string {
  if (value instanceof Outside && /^URL(?:SearchParams)?\(\)(?:\.href)?$/.test(value.name))
    return queryOf(value.madeWith.args[0] ?? "");
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean" ? String(value) : UNKNOWN;
}

/** A value as JSON would have it. */
function plain(context: Context, value: Value | undefined): unknown {
  context.step();
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, plain(context, item)]));
  if (Array.isArray(value)) return value.map((item) => plain(context, item));
  return value instanceof Outside || typeof value === "function" ? textOf(value) : value;
}

const jsonOf = (context: Context, value: Value | undefined) =>
  JSON.stringify(plain(context, value) ?? null).slice(0, MAX_TEXT_LENGTH);

function queryOf(value: Value): string {
  const pairs = value instanceof Map ? [...value] : Array.isArray(value) ? value.filter(Array.isArray) : null;
  return pairs?.map(([name, item]) => `${encoded(textOf(name))}=${encoded(textOf(item))}`).join("&") ?? textOf(value);
}

/** Keyword arguments, and the entries of any object of options. */
function optionsOf({ args, named }: Arguments): Map<string, Value> {
  return new Map([...args.flatMap((arg) => (arg instanceof Map ? [...arg] : [])), ...named]);
}

function joined(base: string, path: string): string {
  if (/^\w+:\/\//.test(path) || base === "") return path;
  return `${base.replace(/\/$/, "")}/${path.replace(/^\//, "")}`;
}

const VERBS = "get|post|put|patch|delete|head|options|request|stream";
const LIBRARY = /^(?:curl_cffi\.)?(requests|httpx|aiohttp|urllib3|cloudscraper|axios|got|ky|superagent|undici)\b/;
const MAKER = "Session|session|Client|AsyncClient|ClientSession|PoolManager|create|extend|create_scraper";
const CLIENT_CALL = new RegExp(`^(?:\\.default)?(?:\\.(?:${MAKER})\\(\\))?(?:\\.(${VERBS}))?$`);
/** An object that the script got from elsewhere, and that its name shows to be a client. */
const NAMED_CLIENT = new RegExp(`(?:session|client|driver|browser|chrome|firefox)(?:\\(\\))?\\.(${VERBS})$`, "i");

/** Reports the request that a call makes, and gives the call's value. */
export function readCall(context: Context, callee: Outside, call: Arguments): Value {
  const { name, madeWith } = callee;
  const { args, named } = call;
  const [first, second] = args;
  const text = textOf(first);
  const library = LIBRARY.exec(name);
  const client = library
    ? CLIENT_CALL.exec(name.slice(library[0].length))
    : /^https?:/.test(text)
      ? NAMED_CLIENT.exec(name)
      : null;
  if (client) clientRequest(context, client[1], call, optionsOf(madeWith), /^(?:axios|got|ky|undici)/.test(name));
  else if (/^(?:(?:globalThis|window|undici)\.|node-)?fetch$/.test(name)) {
    const isRequest = first instanceof Outside && first.name === "Request()";
    clientRequest(context, undefined, isRequest ? first.madeWith : call, new Map(), true);
  } else if (/(?:^|\.)(?:urlopen|urlretrieve|build_opener\(\)\.open)$/.test(name)) urllibRequest(context, name, call);
  else if (/HTTPS?Connection\(\)\.request$/.test(name)) {
    const origin = `${name.includes("HTTPS") ? "https" : "http"}://${textOf(madeWith.args[0])}`;
    context.request(text, joined(origin, textOf(second)), textOf(args[2] ?? named.get("body")));
  } else if (/^https?\.(?:get|request)$/.test(name)) {
    const options = optionsOf(call);
    const origin = `${name.split(".")[0]}://${textOf(options.get("hostname") ?? options.get("host"))}`;
    const url = first instanceof Map ? joined(origin, textOf(options.get("path") ?? "/")) : text;
    context.request(textOf(options.get("method") ?? "GET"), url);
  } else if (
    /(?:^|\.)goto$/.test(name) ||
    (/^(?:pd|pandas)\.read_|^feedparser\.parse$|^wget\.download$/.test(name) && /^https?:/.test(text))
  ) {
    context.request("GET", text);
  } else if (/^socket\.(?:create_connection|socket\(\)\.connect)$/.test(name) && Array.isArray(first)) {
    context.request(null, `tcp://${first.map(textOf).join(":")}`);
  } else if (/^(?:subprocess\.\w+|os\.(?:system|popen)|child_process\.(?:exec|spawn)\w*)$/.test(name)) {
    if (Array.isArray(first) || Array.isArray(second))
      context.command([first, Array.isArray(second) ? second : []].flat().map(textOf));
    else context.shell(text.startsWith(UNKNOWN) ? "" : text.replaceAll(UNKNOWN, () => "$__unknown"));
  } else if (/^(?:hermes_)?tools\.\w+$/.test(name)) {
    // Codex's scripts and Hermes's call the harness's own tools.
    const input = new Map<string, Value>(first instanceof Map ? first : named);
    if (first !== undefined && !(first instanceof Map)) input.set(/terminal/.test(name) ? "command" : "urls", first);
    context.tool(name.slice(name.indexOf(".") + 1), plain(context, input));
  } else return resultOf(context, callee, call);
  return UNKNOWN;
}

/** `get(url, params=…)`, `post(url, data)`, `request(method, url)`, `fetch(url, options)` and `axios(options)`. */
function clientRequest(
  context: Context,
  verb: string | undefined,
  call: Arguments,
  client: Map<string, Value>,
  hasOptions: boolean,
): void {
  const args = [...call.args];
  const statesMethod = !hasOptions && (verb === "request" || verb === "stream");
  const stated = statesMethod ? args.shift() : undefined;
  const address = args[0] instanceof Map ? undefined : args.shift();
  const isBodyNext =
    /^p/.test(verb ?? "") && !(hasOptions && args[0] instanceof Map && (args[0].has("json") || args[0].has("body")));
  const payload = isBodyNext ? args.shift() : undefined;
  const options = hasOptions ? optionsOf({ args, named: call.named }) : call.named;
  const method = textOf(
    stated ?? options.get("method") ?? (verb === undefined || verb === "request" || verb === "stream" ? "GET" : verb),
  );
  const base = client.get("base_url") ?? client.get("baseURL") ?? client.get("prefixUrl") ?? "";
  const params = options.get("params") ?? options.get("searchParams") ?? (!hasOptions && verb === "get" ? args[0] : null);
  const data = payload ?? options.get("data") ?? options.get("body") ?? options.get("content") ?? options.get("form") ?? null;
  const json = options.get("json") ?? (hasOptions && data instanceof Map && !options.has("form") ? data : null);
  const body = json !== null ? jsonOf(context, json) : data === null ? undefined : queryOf(data);
  context.request(method, withQuery(joined(textOf(base), textOf(address ?? options.get("url"))), queryOf(params ?? "")), body);
}

function urllibRequest(context: Context, name: string, call: Arguments): void {
  const [first] = call.args;
  const { args, named } = first instanceof Outside && first.name.endsWith("Request()") ? first.madeWith : call;
  const given = name.endsWith("urlretrieve")
    ? null
    : (call.args[1] ?? call.named.get("data") ?? args[1] ?? named.get("data") ?? null);
  const method = named.get("method") ?? (given === null ? "GET" : "POST");
  context.request(textOf(method), textOf(args[0] ?? named.get("url")), textOf(given));
}

/** The value of a call that requests nothing itself. */
function resultOf(context: Context, { name, madeWith }: Outside, call: Arguments): Value {
  const { args, named } = call;
  const [first, second] = args;
  const owner = name.startsWith(".") ? madeWith.args[0] : undefined;
  if (name === "require") return new Outside(textOf(first).replace(/^node:/, ""));
  if (/(?:^|\.)(?:quote|quote_plus|encodeURIComponent)$/.test(name))
    return name === "shlex.quote" ? `'${textOf(first)}'` : encoded(textOf(first)).slice(0, MAX_TEXT_LENGTH);
  if (/(?:^|\.)urlencode$|^querystring\.stringify$/.test(name)) return queryOf(first ?? "").slice(0, MAX_TEXT_LENGTH);
  if (name === "json.dumps" || name === "JSON.stringify") return jsonOf(context, first);
  if (/^(?:str|String|bytes|encodeURI|Buffer\.from)$/.test(name)) return textOf(first);
  if (name === "URL" || name.endsWith("urljoin")) {
    const [path, base] = name === "URL" ? [textOf(first), textOf(second)] : [textOf(second), textOf(first)];
    const url = URL.canParse(path, base) ? new URL(path, base).href : path;
    return name === "URL" ? new Outside("URL()", { args: [url], named }) : url;
  }
  if (/^(?:URL\(\)\.searchParams|URLSearchParams\(\))\.(?:set|append)$/.test(name)) {
    const [before, pair] = [queryOf(madeWith.args[0] ?? ""), queryOf([args])];
    const after = name.startsWith("URL()") ? withQuery(before, pair) : [before, pair].filter(Boolean).join("&");
    madeWith.args[0] = after.slice(0, MAX_TEXT_LENGTH);
    return null;
  }
  if (name === "dict") return optionsOf(call);
  if (name === "list" || name === "sorted") return first ?? [];
  if (name === "range") {
    const [from = 0, below = 0, step = 1] = (args.length === 1 ? [0, first] : args).map((arg) => Number(textOf(arg)));
    return numbersFrom(from, below - Math.sign(step), step).map((number) => (number === UNKNOWN ? number : Number(number)));
  }
  if (name === "enumerate" && Array.isArray(first)) return first.map((item, index) => [index, item]);
  if (/^URL(?:SearchParams)?\(\)\.toString$/.test(name)) return queryOf(madeWith.args[0] ?? "");
  if (name === ".items" && owner instanceof Map) return [...owner];
  if (/^\.(?:append|push)$/.test(name) && Array.isArray(owner)) return owner.push(first ?? null);
  if (name === ".join") {
    const [list, separator] = Array.isArray(owner) ? [owner, first] : [first, owner];
    if (Array.isArray(list)) return limited(list).map(textOf).join(textOf(separator)).slice(0, MAX_TEXT_LENGTH);
  }
  if (typeof owner === "string") {
    if (/^\.(?:encode|toString)$/.test(name)) return owner;
    if (name === ".strip" || name === ".trim") return owner.trim();
    let next = 0;
    const filled = (_: string, key: string) => textOf(named.get(key) ?? args[key === "" ? next++ : Number(key)]);
    if (name === ".format") return owner.replace(/\{(\w*)[^{}]*\}/g, filled).slice(0, MAX_TEXT_LENGTH);
  }
  // A function that is handed on is called with each item of any list beside it, as by `map`.
  const given = [...args, ...named.values()];
  const isClient = first instanceof Outside && /^(?:(?:requests|httpx|axios)\.\w+|fetch|.*\.urlopen)$/.test(first.name);
  const asDefined =
    (client: Outside): Defined =>
    (args, named) =>
      readCall(context, client, { args, named });
  const callback = isClient && /(?:map|submit)$/.test(name) ? asDefined(first) : given.find((arg) => typeof arg === "function");
  if (!callback) return new Outside(`${name}()`, call);
  const items = /map|forEach/i.test(name) ? [owner, ...given].find(Array.isArray) : undefined;
  return items
    ? limited(items).map((item) => callback([item], new Map()))
    : callback(args.slice(Math.max(0, args.indexOf(callback)) + 1), new Map());
}
