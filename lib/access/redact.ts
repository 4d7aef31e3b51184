// Masks secrets in URLs and in text. A secret is known by its issuer's shape, by its place in a webhook's path, or by the name
// that it is assigned to. All are looked for in the text as it reads once decoded, however often it was percent-encoded, and
// only the secret's own characters are replaced.
//
// The issuers' prefixes follow the default rules of gitleaks (MIT, github.com/gitleaks/gitleaks, as of July 2026). Their lengths
// are looser here, since issuers change them and logs cut tokens short.
import { hash53 } from "../event/hash";
import { anyOf } from "./words";

const MASK = "REDACTED";
const MASKED = /^REDACTED(?:-[a-z\d]{3,7})?$/;

/** A random body follows each. Those of Google's OAuth, Groq, xAI, Replicate, Docker Hub and Egresscope are not in gitleaks. */
const ISSUER_PREFIX = anyOf(`gh[pousr]_ github_pat_ gl(?:pat|cbt|dt|ffct|ft|imt|agent|oas|ptt|rt|soat)- GR1348941 sgp_
  sk- pplx- hf_ api_org_ bedrock-api-key- gsk_ xai- r8_ npm_ pypi-AgE rubygems_ CLOJARS_ dckr_pat_ AIza ya29\\. GOCSPX-
  xox[abeoprs]- xoxe\\.xox[bp]- xapp- do[opr]_v1_ fo1_ HRKU- tk-us- hv[bs]\\. dp\\.pt\\. dt0c01\\. pul- pnu_ ico- sha256~
  pscale_(?:tkn|oauth|pw)_ glsa_ sntryu_ PMAK- lin_api_ ntn_ rdme_ fio-u- p8e- s-s4t2(?:ud|af)- sm_[aps]at_ AGE-SECRET-KEY-
  [sr]k_(?:live|test|prod)_ shp(?:at|ca|pa|ss)_ sq0atp- (?:shippo|duffel)_(?:live|test)_ FLWSECK_TEST- SG\\. xkeysib- whsec_ egs_`);
const PREFIXED = new RegExp(String.raw`(?<=^|[^A-Za-z\d]|\\[nrt])${ISSUER_PREFIX}([\w-]{12,}(?:\.[\w-]{8,})*)`, "g");

/** Shapes whose prefix alone would say too little, or whose body has other characters. */
const SHAPED = new RegExp(
  String.raw`(?<=^|[^A-Za-z\d]|\\[nrt])` +
    anyOf(String.raw`(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z\d])[A-Z\d]{16}\b LTAI[A-Za-z\d]{20}\b dapi[a-f\d]{32} SK[a-f\d]{32}\b
    (?:AKCp|cmVmd)[A-Za-z\d]{50,} ATATT3[\w=-]{60,} EAA[ACM][\w-]{56,} EZ[AT]K[A-Za-z\d]{54} API-[A-Z\d]{26}\b A3-[A-Z\d]{6}(?:-[A-Z\d]{5,11}){4,5}
    pat[A-Za-z\d]{14}\.[a-f\d]{64} [ps]at\.[\w-]{22}\.\w{24}\.\w{20} \w{14}\.atlasv1\.[\w=-]{60,} v1\.0-[a-f\d]{24}-[a-f\d]{100,}
    [\w~.]{3}\dQ~[\w~.-]{31,34} (?:ABSK|glc_|sntrys_|ops_eyJ|fm1[ar]_|fm2_|eyJrIjoi)[\w+/]{28,}=* eyJ[\w-]{8,300}\.[\w-]{8,}\.[\w-]*`),
  "g",
);

/** Each matches what comes before a secret, and then the secret as its one group. */
const PLACED = [
  // Slack, Teams, Discord, Telegram, IFTTT, Zapier, Lark and Mattermost
  /\/(?:services|workflows|triggers)\/[TE][A-Z\d]+\/[A-Z\d]+\/(?:\d+\/)?([\w-]{16,})/,
  /\/IncomingWebhook\/([\w-]{16,})/,
  /\/IncomingWebhook\/[\w-]+\/[\w-]{36}\/([\w-]{16,})/,
  /(?:\/api\/(?:v\d+\/)?webhooks\/\d+\/|\/bot\d{5,}:|\/with\/key\/|\/bot\/v2\/hook\/)([\w-]{16,})/,
  /\/hooks\/catch\/\d+\/([\w-]{5,})/,
  /\/hooks\/([a-z\d]{26})\b/,
  // A conda channel's token. A forum's /t/ is followed by words.
  /\/t\/([A-Za-z\d]{2}-(?:[a-f\d]{8}-[a-f\d-]{27}|[A-Za-z\d]{20,})|[A-Za-z\d]{32,})(?=\/)/,
  /-----BEGIN[ +A-Z\d]{0,40}PRIVATE[ +]KEY(?:[ +]BLOCK)?-----((?:[\w\s+/=\\:,.]|-(?!----)){16,})/,
  /\b(?:Bearer|Basic|Negotiate|NTLM)[ +](?![A-Z]?[a-z-]+(?![\w/=]))([\w.~/=-][\w.~+/=-]{7,})/,
  /\bauthorization\\?["']?:[ +]*\\?["']?(?:[a-z-]+[ +])?(?![a-z]{0,16}(?![\w/=-]))([\w.~/=-][\w.~+/=-]{7,})/i,
  /\bcookie:[ +]*([\w.-]+=[^"'\]\\\r\n]+)/i,
  /[\s+]--(?:[a-z]+-)?(?:token|secret|api-key)[ +]["']?(\w[^\s"']{7,})/,
].map((pattern) => new RegExp(pattern, `${pattern.flags}g`));
const COMMAND_PASSWORD = /[\s+](?:(?:-u|--user)[ +]["']?[\w.@-]+:(?!\d+\b|\/\/)|--password[ +]["']?)([^\s"']+)/g;

/** People choose these, so even a short digest would help to guess them. */
const PASSWORD_NAME = /pass(?:word|wd|phrase|code)(?:\d|[_-]?confirm\w*)?$|(?:^|[_.-])(?:pass|pwd?|pin|otp)$/;
const SECRET_NAME = /(?:.token|secret|credentials?|creds|(?:api|access|auth|secret|private|app|licen[sc]e)[_-]?key(?:[_-]?id)?)$/;
/** These name other things too, so a plain word under them stays: `key=team-notes`, `auth=basic`. */
const MAYBE_SECRET_NAME = new RegExp(
  `${anyOf("token key signature [cx]srf wpnonce sess(?:ion)?[_-]?id session authorization")}$|` +
    `(?:^|[_.-])${anyOf("sid sig auth bearer jwt hmac sas sectok assertion verifier samlresponse cookie")}$`,
);
/** Only a long random value under these is a secret: an OAuth code, unlike a country's. */
const LOOSELY_SECRET_NAME = /^(?:code|appid|ticket)$|(?:^|[_.-])(?:secret|token|auth|password|api[_-]?key)[\d_.-]/;
/** Names that end like a secret's and hold none. */
const HARMLESS_NAME =
  /(?:page|next|continuation|sort|partition|cache|row|primary|object|item|max|project|issue)[_-]?(?:token|key)$|^(?:by|com)pass/;
/** `p` is a password only in a sign-in, or right after a user's name. */
const SIGNS_IN = /[=/](?:log|sign)-?in\b|[?&;](?:u|user|username)=[A-Za-z][\w.@-]{0,30}[&;]p=/i;

const FLAG = /^(?:-?\d{1,2}|true|false|null|none|undefined|yes|no|on|off)$/i;
const SMALL_NUMBER = /^\d{1,6}$/;
const PLAIN_WORDS =
  /^(?=.{1,32}$)(?!.*(?:secret|token|key|pass|[a-z]{17}))(?:[A-Z]?[a-z]+|[A-Z]{1,3}(?![A-Z]))?(?:[A-Z][a-z]{2,})*\d{0,4}(?:[_.:/-](?:[A-Za-z][a-z]*)?\d{0,4})*$/;

// The lookbehind and the bounds keep the search linear in the length of the text.
const ASSIGNMENT = /(?<![\w.-])([\w.-]{1,64})(?:\]|\\?["'])?([ +]{0,3}(?:=>|:=|=|:(?!\/\/))(?:[ +]{1,3}(?![ +]))?)(\\?["'])?/g;
const HEADER_IN_JSON = /"name"\s*:\s*"([\w.-]{2,48})"\s*,\s*"value"\s*:\s*"((?:[^"\\]|\\.)*)/g;

// Most URLs hold no secret. These tests are far cheaper than the searches that they spare,
// and written out, the repeat is several times as fast as {10}.
const MAY_HOLD_TOKEN = new RegExp("[A-Za-z\\d]".repeat(10));
const MAY_HOLD_ANYTHING = new RegExp(String.raw`[%@=+\\\s]|:[^/]|/hooks/|${MAY_HOLD_TOKEN.source}`);
const MAY_HOLD_PLACED = /\/(?:services|workflows|triggers|hooks?|with|t)\/|ebhook|\/bot\d|[\s+]|(?:[Cc]ookie|ization["'\\]*):/;
/** For lower case. */
const MAY_NAME_SECRET =
  /key|token|secret|pass|pw|pin|otp|auth|sess|sid|sig|cred|srf|nonce|bearer|jwt|hmac|sas|sectok|assert|verif|saml|cookie|code|appid|ticket|[?&;]p=/;

/** A percent-escape of ASCII, with one `25` for each further encoding, or what JSON writers make of `&`, `=` and `/`. */
const ESCAPE = /%((?:25){0,3})([0-7][\da-f])|\\u00(26|3d)|\\\//gi;

/** A text as it reads once decoded, which can tell where each character came from. */
class Decoded {
  readonly text: string;
  readonly queryStart: number;
  /** For each escape: its place in `text`, how much longer the original is up to its end, and how often it was encoded. */
  private readonly escapes: { at: number; shift: number; depth: number }[] = [];

  constructor(original: string) {
    let shift = 0;
    this.text = original.replace(ESCAPE, (whole, again: string | undefined, hex, jsonHex, offset: number) => {
      const at = offset - shift;
      shift += whole.length - 1;
      this.escapes.push({ at, shift, depth: again === undefined ? 0 : 1 + again.length / 2 });
      return String.fromCharCode(Number.parseInt(hex ?? jsonHex ?? "2f", 16));
    });
    this.queryStart = this.text.includes("?") ? this.text.indexOf("?") : this.text.length;
  }

  originalIndex(index: number): number {
    return index + (this.lastEscapeUpTo(index - 1)?.shift ?? 0);
  }

  depthAt(index: number): number {
    const last = this.lastEscapeUpTo(index);
    return last?.at === index ? last.depth : 0;
  }

  /** The first place from `start` on that matches a global pattern and passes a test, or else the end. */
  find(pattern: RegExp, start: number, counts: (character: string, depth: number) => boolean): number {
    pattern.lastIndex = start;
    for (let match = pattern.exec(this.text); match; match = pattern.exec(this.text)) {
      if (counts(match[0].slice(-1), this.depthAt(match.index))) return match.index;
    }
    return this.text.length;
  }

  private lastEscapeUpTo(index: number) {
    let [low, high] = [0, this.escapes.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.escapes[middle]?.at ?? 0) <= index) low = middle + 1;
      else high = middle;
    }
    return this.escapes[low - 1];
  }
}

/** A stretch of the decoded text. */
interface Secret {
  start: number;
  end: number;
  isPassword: boolean;
}

/** Masks the secrets in a URL. Doing so again changes nothing. `moreNames` are further secret parameters, in lower case. */
export function redactUrl(url: string, moreNames: readonly string[] = []): string {
  return redact(url, moreNames, true);
}

/** Masks the secrets in any text, such as what a write said or a line of a log. All else stays as it is. */
export function redactText(text: string): string {
  return redact(text, [], false);
}

function redact(original: string, moreNames: readonly string[], isUrl: boolean): string {
  if (!MAY_HOLD_ANYTHING.test(original)) return original;
  const decoded = new Decoded(original);
  const { text } = decoded;
  let secrets = text.includes("@") ? userInfos(decoded) : [];
  if (MAY_HOLD_TOKEN.test(text)) secrets = secrets.concat(tokens(text));
  if (MAY_HOLD_PLACED.test(text)) secrets = secrets.concat(placedSecrets(text));
  if (moreNames.length > 0 || MAY_NAME_SECRET.test(text.toLowerCase())) {
    secrets = secrets.concat(assignedSecrets(decoded, moreNames, isUrl));
  }
  if (secrets.length === 0) return original;

  let redacted = "";
  let copiedTo = 0;
  for (const { start, end, isPassword } of merged(isUrl ? secrets.map((secret) => withinParameter(secret, decoded)) : secrets)) {
    const secret = text.slice(start, end);
    if (secret === "" || MASKED.test(secret)) continue;
    redacted += original.slice(copiedTo, decoded.originalIndex(start)) + (isPassword ? MASK : maskWithDigest(secret));
    copiedTo = decoded.originalIndex(end);
  }
  return redacted + original.slice(copiedTo);
}

/** A mask never takes in the next parameter, or a run could hide its write behind one. */
function withinParameter(secret: Secret, decoded: Decoded): Secret {
  let end = secret.start;
  while (end < secret.end && !(decoded.text[end] === "&" && decoded.depthAt(end) === 0)) end++;
  return { ...secret, end };
}

/** In order, with those that overlap made one. */
function merged(secrets: Secret[]): Secret[] {
  const apart: Secret[] = [];
  for (const secret of secrets.sort((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (!last || secret.start >= last.end) apart.push(secret);
    else Object.assign(last, { end: Math.max(last.end, secret.end), isPassword: last.isPassword || secret.isPassword });
  }
  return apart;
}

/**
 * A mask with a short digest, so that two keys stay two resources. The digest is far too short to give the secret back,
 * and shorter still for a secret that could be found by trying all values.
 */
function maskWithDigest(secret: string): string {
  const digits = secret.length < 12 ? 3 : 7;
  return `${MASK}-${(hash53(secret) % 36 ** digits).toString(36).padStart(digits, "0")}`;
}

/** Whether some stretch of it could not be words: `sk-learn-for-beginners-2026` is a page. */
function looksRandom(value: string): boolean {
  const isRandom = (run: string) => run.length >= 20 || /\d/.test(run) || /(?:[a-z][A-Z].*){3}/.test(run);
  return value.match(/[A-Za-z\d]{10,}/g)?.some(isRandom) ?? false;
}

/** `matchAll` copies its pattern each time, which takes longer than these searches. */
function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

/** The match's last part, or all of it. */
function secretIn(match: RegExpExecArray, secret = match[0], isPassword = false): Secret {
  const end = match.index + match[0].length;
  return { start: end - secret.length, end, isPassword };
}

function tokens(text: string): Secret[] {
  const prefixed = matchesOf(PREFIXED, text).filter(([, body = ""]) => looksRandom(body));
  return [...prefixed, ...matchesOf(SHAPED, text)].map((match) => secretIn(match));
}

function placedSecrets(text: string): Secret[] {
  return [
    ...PLACED.flatMap((pattern) => matchesOf(pattern, text).map((match) => secretIn(match, match[1]))),
    ...matchesOf(COMMAND_PASSWORD, text).map((match) => secretIn(match, match[1], true)),
  ];
}

function userInfos(decoded: Decoded): Secret[] {
  return matchesOf(/:\/\//g, decoded.text).flatMap(({ index }) => {
    const [start, own] = [index + 3, decoded.depthAt(index + 1)];
    const hostEnd = decoded.find(/[/?#\s"&]|:(?=\/\/)/g, start, (character, depth) => character === ":" || depth <= own);
    const length = decoded.text.slice(start, hostEnd).lastIndexOf("@");
    return length > 0 ? [{ start, end: start + length, isPassword: true }] : [];
  });
}

function assignedSecrets(decoded: Decoded, moreNames: readonly string[], isUrl: boolean): Secret[] {
  const { text } = decoded;
  const secrets: Secret[] = [];
  const signsIn = text.includes("p=") && SIGNS_IN.test(text);
  for (const match of matchesOf(ASSIGNMENT, text)) {
    const [assignment, name = "", sign = "", quote] = match;
    const rule = match.index < (secrets.at(-1)?.end ?? 0) ? null : ruleFor(name.toLowerCase(), moreNames, signsIn);
    if (!rule) continue;
    // Base64 may begin with a plus, which after a bare `=` is no space.
    const start = match.index + assignment.length - (!quote && /^=\++$/.test(sign) ? sign.length - 1 : 0);
    const end = quote ? quotedEnd(decoded, start, quote, isUrl) : bareEnd(decoded, match.index, start, isUrl);
    const value = text.slice(start, end);
    // `Key:name` is a page and `the secret: be kind` a sentence, so without `=` or quotes it takes more.
    const isProse = !quote && !/^=\+*$/.test(sign);
    const isSure = !isProse || looksRandom(value) || (rule.isPassword && sign !== ":" && name.length > 4);
    if (value !== "" && isSure && rule.masks(value)) secrets.push({ start, end, isPassword: rule.isPassword });
  }
  for (const match of isUrl ? [] : matchesOf(HEADER_IN_JSON, text)) {
    const [, name = "", value = ""] = match;
    const rule = ruleFor(name.toLowerCase(), moreNames, signsIn);
    if (rule?.masks(value)) secrets.push(secretIn(match, value, rule.isPassword));
  }
  return secrets;
}

function quotedEnd(decoded: Decoded, start: number, quote: string, isUrl: boolean): number {
  const own = decoded.depthAt(start - 1);
  const closing = quote.length > 1 ? /\\["']|[&\n]/g : /(?<!\\)["']|[&\n]/g;
  return decoded.find(closing, start, (character, depth) =>
    character === "&" ? isUrl && depth === 0 : (character === "\n" || quote.endsWith(character)) && depth <= own,
  );
}

/** A parameter's value runs to the next parameter of its own URL. In running text, any space ends a value too. */
function bareEnd(decoded: Decoded, nameStart: number, start: number, isUrl: boolean): number {
  const { text } = decoded;
  const before = text[nameStart - 1] ?? "";
  const own = decoded.depthAt(nameStart - 1);
  const isParameter = /[?&;#[]/.test(before);
  const isInPath = /[;/]/.test(before) && nameStart < decoded.queryStart;
  const signDepth = Math.max(own, decoded.depthAt(start - 1));
  return decoded.find(/[&#\s"'+/?]|;(?=[\w-]+=)/g, start, (character, depth) => {
    if (character === "/" || character === "?") return isInPath && depth <= own;
    if (character === "+") return isUrl && !isParameter && depth === 0;
    if (character === "'") return !isParameter;
    if (character === "&" || character === "#") return isParameter ? depth <= signDepth : isUrl && depth === 0;
    return !isParameter || depth <= signDepth;
  });
}

interface NameRule {
  isPassword: boolean;
  masks(value: string): boolean;
}

function ruleFor(name: string, moreNames: readonly string[], signsIn: boolean): NameRule | null {
  const isTrivial = (value: string) => FLAG.test(value) || SMALL_NUMBER.test(value);
  if (moreNames.includes(name)) return { isPassword: false, masks: () => true };
  if (name === "p" && signsIn) return { isPassword: true, masks: (value) => !FLAG.test(value) && !value.startsWith("/") };
  if (!MAY_NAME_SECRET.test(name) || HARMLESS_NAME.test(name)) return null;
  if (PASSWORD_NAME.test(name)) return { isPassword: true, masks: (value) => name === "password" || !FLAG.test(value) };
  if (SECRET_NAME.test(name)) return { isPassword: false, masks: (value) => !isTrivial(value) };
  if (MAYBE_SECRET_NAME.test(name)) {
    const isSentence = (value: string) => name.endsWith("key") && value.includes(" ") && !looksRandom(value);
    return { isPassword: false, masks: (value) => !isTrivial(value) && !PLAIN_WORDS.test(value) && !isSentence(value) };
  }
  return LOOSELY_SECRET_NAME.test(name)
    ? { isPassword: false, masks: (value) => /^[\w./~+=-]{16,}$/.test(value) && !PLAIN_WORDS.test(value) }
    : null;
}
