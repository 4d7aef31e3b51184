import { isContent } from "./parameter-roles";
import { decode, type Parameter } from "./url-parts";

/** The evidence that a URL changes something, whatever its method. */
export interface UrlWrite {
  reason: string;
  /** The parameter that holds the verb. */
  verb?: Parameter;
  /** The parameter that holds the content. */
  content?: Parameter;
  /** The index of the path segment that holds the verb. */
  verbAt?: number;
  /** The index of the first path segment that is content rather than a name. */
  valueAt?: number;
  /** The content, where it is in the path. */
  value?: string;
  /** The write adds a signed entry to a page, so `name` and `title` describe the entry and not the page. */
  isEntry?: boolean;
}

const PROSE_VALUE = /\+|%20|%0a|%7b|[ {]|^.{48}/i;
const SENTENCE = /\w(?:\+|%20| )\w/;
const TERSE_CONTENT_NAME = /^(?:v|m|c|d|t|code|edit|status|state|answer|result|json|html|line|count|field\d|value\d)$/;
const CACHE_BUSTER_VALUE = /^[\d.]{8,}$/;

export const MAX_FORM_FIELDS = 12;
/** Programs pass each other data under these names, and people do not. */
const DATA_NAME = /^(?:data|payload|blob)$/;

/** Whether a write says something in words, or fills a field that is meant for them. What a page sends by itself does neither. */
export function carriesText({ content, value }: UrlWrite, parameters: readonly Parameter[]): boolean {
  const text = decode((content?.value ?? value ?? "").replaceAll("+", " ")).trim();
  if (content?.role === "wikiText") return true;
  // A report has JSON, or a page's title or an error's message among many other things.
  if (parameters.length > MAX_FORM_FIELDS || /^[{[]\s*["{[]/.test(text)) return false;
  const isTextField =
    content !== undefined && (content.role === "text" || content.role === "message") && !DATA_NAME.test(content.name);
  return isTextField || /\p{L}[.,:;!?]? [\p{L}\d]/u.test(text);
}

export function textOf(parameter: Parameter): string {
  return decode(parameter.value ?? "");
}

export function namesItem({ role, value }: Parameter): boolean {
  return (role === "page" || role === "key" || role === "name") && Boolean(value);
}

/** The parameter whose name says that it is content. `message=1` only picks a notice to show. */
export function namedContent(parameters: readonly Parameter[]): Parameter | undefined {
  return parameters.find(({ role, value }) => isContent(role) && value && !(role === "message" && /^\d$/.test(value)));
}

/** Beside a verb that leaves no doubt, any parameter that holds a sentence is content, and so are a few terse names. */
export function contentBeside(verb: string, parameters: readonly Parameter[]): Parameter | undefined {
  // A report has a string of terse parameters: more than a form has, or with no name for anything to read back.
  const namesNothing = !parameters.some((other) => namesItem(other) || other.role === "scope");
  const isReport =
    parameters.length > MAX_FORM_FIELDS || (namesNothing && parameters.filter(({ role }) => role === "unknown").length > 2);
  const looksLikeContent = ({ role, name, value }: Parameter) =>
    (role === "unknown" || role === "verb") &&
    value &&
    (isReport ? SENTENCE.test(value) : TERSE_CONTENT_NAME.test(name) ? !CACHE_BUSTER_VALUE.test(value) : PROSE_VALUE.test(value));
  return namedContent(parameters) ?? (mayOnlyOpenForm(verb) ? undefined : parameters.find(looksLikeContent));
}

export function mayOnlyOpenForm(verb: string): boolean {
  return /edit|new|comment|post|reply|modify/i.test(verb);
}
