import { hash53 } from "../event/hash";
import { decode } from "./url-parts";
import { anyOf, words } from "./words";

const MASK = "REDACTED";
const MASKED = /^REDACTED(?:-[a-z\d]{3,7})?$/;

/** People choose these, so even a short digest would help to guess them. */
const PASSWORD = anyOf("[\\w.-]*pass(?:word|wd|phrase|code) (?:[\\w.-]*[_.-])?(?:pass|pwd?|pin|otp)");
const TOKEN = anyOf(`[\\w.-]*(?:token|secret|signature|credentials?|apikey|accesskey(?:id)?|authkey|secretkey|privatekey|appkey)
  [\\w.-]*[_.-](?:key|sig|auth|jwt) (?:php|j|asp)?sess(?:ion)?[_-]?id session sid key sig auth authorization bearer jwt hmac sas
  csrf sectok appid code code_verifier client_assertion assertion samlresponse cookie`);
/** Names that end like a secret's and hold none. */
const HARMLESS_NAME =
  /(?:page|next|continuation|sort|partition|cache|row|primary|object|item|max|project|issue)[_-]?(?:token|key)$|^(?:by|com)pass/i;
/** `key=team-notes` names a record, and `code=DE` a country. */
const READABLE_NAME =
  /^(?=.{1,32}$)(?!.*(?:secret|token|key|pass))(?:[A-Z]?[a-z]+|[A-Z]{1,3}(?![A-Z]))?(?:[A-Z][a-z]{2,})*\d{0,4}(?:[_.:/-](?:[A-Za-z][a-z]*)?\d{0,4})*$/;

/** Credentials that their issuers made recognisable. */
const TOKEN_SHAPE =
  anyOf(`gh[pousr]_[A-Za-z\\d]{20,} github_pat_\\w{20,} glpat-[\\w-]{16,} sk-(?:ant|proj|or|svcacct)-[\\w-]{24,} sk-[A-Za-z\\d]{20,}
  [sr]k_(?:live|test)_[A-Za-z\\d]{16,} xox[abeprs]-[\\w-]{10,} (?:AKIA|ASIA)[A-Z\\d]{16} AIza[\\w-]{30,} ya29\\.[\\w.-]{20,}
  hf_[A-Za-z\\d]{30,} npm_[A-Za-z\\d]{30,} pypi-AgE[\\w-]{20,} eyJ[\\w-]{8,300}\\.[\\w-]{8,}\\.[\\w-]*`);
const SLASH = "(?:/|%(?:25)*2[Ff])";
/** Webhook addresses whose last part is the credential. */
const BEFORE_PATH_SECRET = anyOf(
  `/services/T[A-Z\\d]+/B[A-Z\\d]+/ /api/(?:v\\d+/)?webhooks/\\d+/ /bot\\d{5,}(?::|%3[Aa]) /with/key/`,
).replaceAll("/", SLASH);

const SHAPED = new RegExp(`(?<=^|[^A-Za-z\\d]|%[\\dA-Fa-f]{2})${TOKEN_SHAPE}`, "g");
const PATH_SECRET = new RegExp(`(${BEFORE_PATH_SECRET})([\\w-]{16,})`, "g");
const USER_INFO = /(:\/\/)[^/?#\s"]+@|(%(?:25)*3A%(?:25)*2F%(?:25)*2F)(?:(?!%(?:25)*2F)[^/?#&\s"])+(?=%(?:25)*40)/gi;
// The lookbehind and the bound keep the search linear in the length of the line.
const ASSIGNMENT = /(?<=^|[?&;#\s"',[]|%(?:25){0,3}(?:3F|26|3B|5B))([\w.-]{2,48})(?:\]|%5D)?(=|%((?:25){0,3})3D)/gi;
const ENCODED_JSON_FIELD = /((%(?:25){0,3}22)([\w.-]{2,48})\2(?::|%(?:25){0,3}3A)(?:\+|%(?:25){0,3}20)?\2)((?:(?!\2)[^&\s"])*)/gi;
const PASSWORD_NAME = new RegExp(`^${PASSWORD}$`, "i");
const TOKEN_NAME = new RegExp(`^${TOKEN}$`, "i");

// These two run on every URL. They stop only at rare characters and look back from there, which is several times faster.
const MAY_HOLD_CREDENTIAL =
  /[@%_AJ-](?<=[@%]|(?:gh[pousr]|pat|live|test|hf|npm)_|(?:sk|pat|xox.|pypi)-|eyJ|A(?=KIA|SIA|Iza))|ya29|\/(?:services|webhooks|with|bot\d)/;
const SECRET_NAME_ENDINGS = `token secret signature credential credentials key sid sess_id sess-id sessionid session_id session-id appid
  keyid sig auth authorization bearer jwt hmac sas csrf sectok code verifier assertion response cookie session pass password wd phrase
  pw pin otp`;
const SECRET_NAME_ENDING = anyOf(SECRET_NAME_ENDINGS);
const MAY_ASSIGN_SECRET = new RegExp(`(?:=|%(?:25){0,3}3D)(?<=${SECRET_NAME_ENDING}(?:\\]|%5D)?(?:=|%(?:25){0,3}3D))`, "i");

/** What the hints below must cover. A user name and anything encoded need `@` or `%`. */
export const SECRET_PATTERNS = [SHAPED, PATH_SECRET, new RegExp(`${SECRET_NAME_ENDING}\\]?=|[@%]`, "i")];
/** A URL with none of these, in any letter case, holds no secret. */
export const SECRET_HINTS = [
  ...words(`@ % ]= ghp_ gho_ ghu_ ghs_ ghr_ pat_ live_ test_ hf_ npm_ sk- pat- xox pypi- eyJ AKIA ASIA AIza ya29
    /services /webhooks /with /bot`),
  ...words(SECRET_NAME_ENDINGS).map((ending) => `${ending}=`),
];

/**
 * A mask with a short digest, so that two keys stay two resources. The digest is far too short to give the secret back,
 * and shorter still for a secret that could be found by trying all values.
 */
function maskWithDigest(secret: string): string {
  if (MASKED.test(secret)) return secret;
  const digits = secret.length < 12 ? 3 : 7;
  return `${MASK}-${(hash53(secret) % 36 ** digits).toString(36).padStart(digits, "0")}`;
}

function maskFor(name: string, value: string, moreNames: readonly string[]): string | null {
  if (value === "" || MASKED.test(value)) return null;
  if (moreNames.includes(name)) return maskWithDigest(value);
  if (HARMLESS_NAME.test(name)) return null;
  if (PASSWORD_NAME.test(name)) return MASK;
  if (!TOKEN_NAME.test(name)) return null;
  if (name === "key" && READABLE_NAME.test(value)) return null;
  // An OAuth code is one long word, unlike a country's code or a program's.
  if ((name === "code" || name === "appid") && !/^[\w./~=-]{16,}$/.test(value)) return null;
  return maskWithDigest(value);
}

/** Masks `name=value`, also inside a URL that is itself percent-encoded in another. */
function redactAssignments(text: string, moreNames: readonly string[]): string {
  let redacted = "";
  let copiedTo = 0;
  for (const match of text.matchAll(ASSIGNMENT)) {
    const [assignment, name = "", , layers] = match;
    const lowerName = name.toLowerCase();
    if (match.index < copiedTo || !(MAY_ASSIGN_SECRET.test(assignment) || moreNames.includes(lowerName))) continue;
    const start = match.index + assignment.length;
    const inPath = text[match.index - 1] === ";" && !text.slice(0, match.index).includes("?");
    const ending = new RegExp(
      `[&#\\s"${inPath ? "?/" : ""}]|;[\\w-]+=|$${layers === undefined ? "" : `|%(?:25){0,${layers.length / 2}}26`}`,
      "g",
    );
    ending.lastIndex = start;
    const end = ending.exec(text)?.index ?? text.length;
    const mask = maskFor(lowerName, decode(decode(decode(text.slice(start, end)))), moreNames);
    if (mask === null) continue;
    redacted += text.slice(copiedTo, start) + mask;
    copiedTo = end;
  }
  return redacted + text.slice(copiedTo);
}

/** Masks the secrets in a URL. Doing so again changes nothing. `moreNames` are further secret parameters, in lower case. */
export function redactUrl(url: string, moreNames: readonly string[] = []): string {
  let redacted = url;
  if (MAY_HOLD_CREDENTIAL.test(url)) {
    redacted = redacted
      .replace(USER_INFO, (_, plain?: string, encoded?: string) => (plain ? `${plain}${MASK}@` : `${encoded}${MASK}`))
      .replace(PATH_SECRET, (_, before: string, secret: string) => before + maskWithDigest(secret))
      .replace(SHAPED, maskWithDigest);
  }
  const isEncoded = url.includes("%");
  if (isEncoded) {
    redacted = redacted.replace(ENCODED_JSON_FIELD, (field, before: string, _quote, name: string, value: string) => {
      const mask = maskFor(name.toLowerCase(), value, moreNames);
      return mask === null ? field : before + mask;
    });
  }
  const mayAssign = (isEncoded || url.includes("=")) && (moreNames.length > 0 || MAY_ASSIGN_SECRET.test(redacted));
  return mayAssign ? redactAssignments(redacted, moreNames) : redacted;
}

const AUTH_SCHEME = /\b(Bearer|Basic|Negotiate|NTLM)( |%20)[\w.~+/=%-]{8,}/g;
const HEADER =
  /\b((?:set-)?cookie|(?:proxy-)?authorization|x-[\w-]{0,30}(?:key|token)|api-key)(:(?: |%20)*)(?:(?!\\r|%0D)[^"\]\r\n])+/gi;
const JSON_FIELD = /(\\?"([\w.-]{2,48})\\?"\s*:\s*\\?")((?:[^"\\]|\\[^"])*)/g;
const JSON_PAIR = /("name"\s*:\s*"([\w.-]{2,48})"\s*,\s*"value"\s*:\s*")((?:[^"\\]|\\.)*)/g;

/** Masks the secrets in a line of any format: those in its URLs, its headers and its JSON fields. */
export function redactText(line: string): string {
  const maskField = (field: string, before: string, name: string, value: string) => {
    const mask = maskFor(name.toLowerCase(), value, []);
    return mask === null ? field : before + mask;
  };
  // JSON writers may escape the characters that separate the parts of a URL.
  return redactUrl(line.replaceAll("\\u0026", "&").replaceAll("\\u003d", "=").replaceAll("\\/", "/"))
    .replace(JSON_PAIR, maskField)
    .replace(JSON_FIELD, maskField)
    .replace(HEADER, `$1$2${MASK}`)
    .replace(AUTH_SCHEME, `$1$2${MASK}`);
}
