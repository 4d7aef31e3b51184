import { isContent } from "./parameter-roles";
import { writeInPath } from "./path-write";
import { isApi, isGuestbookSite, isNamedByUsers, isStore, isWikiSite, type Place } from "./place";
import { isBeacon, isSearch, isSearchTerm } from "./querying";
import { REASONS } from "./reasons";
import type { Parameter } from "./url-parts";
import { carriesText, contentBeside, MAX_FORM_FIELDS, namedContent, namesItem, textOf, type UrlWrite } from "./url-write";
import { ACTION, SEGMENT } from "./verbs";

const SHARE_DIALOG = /\/(?:intent|share|sharer|compose)(?:[/.]|$)|\/(?:issues|discussions)\/new$/i;
const SEARCH_BUTTON = /search|find|^go$|look|translat|convert|calc|filter|show|query|check|^(?:0|false|no)$/i;
const METHOD_OVERRIDE = /^(?:_method|x-http-method-override)$/;
const WRITING_METHOD = /^(?:post|put|patch|delete)$/i;
/** These hold the verb in some programs, and anything at all in others. */
const MAY_BE_ACTION = /^(?:a|task)$/;
const SAVING_NAME = /^(?:save|set|put|write|append|publish)$/;
const COUNTING_NAME = /^(?:inc|incr|increment|decr|decrement)$/;
const VERB_AND_CONTENT_NAME = new RegExp(`${SAVING_NAME.source}|${COUNTING_NAME.source}`);
const MAY_MARK_WRITE = new RegExp(`${MAY_BE_ACTION.source}|${COUNTING_NAME.source}`);

/** Finds the signs of a change in a URL. `isStripped` says that it had a query which the log left out. */
export function findUrlWrite(place: Place, parameters: readonly Parameter[], isStripped: boolean): UrlWrite | null {
  if (place.segments === null && !parameters.some(mayMarkWrite)) return null;
  const found =
    writeByAction(place, parameters) ??
    writeInPath(place, parameters, isStripped) ??
    writeByButton(place, parameters) ??
    writeByParameterName(place, parameters) ??
    writeByContentAlone(place, parameters);
  if (!found || onlyReports(place, parameters, found) || fillsShareDialog(place, found)) return null;
  const pressesSave = parameters.some(({ role, name }) => role === "button" && name.includes("save"));
  return isPreview(parameters) && !pressesSave ? null : found;
}

/** A page or a key may be called `metrics` too. It is no beacon where the write has text, the path alone shows it, or the path sets a value. */
function onlyReports(place: Place, parameters: readonly Parameter[], write: UrlWrite): boolean {
  if (!isBeacon(place) || carriesText(write, parameters)) return false;
  const { verbAt, content } = write;
  if (verbAt === undefined) return true;
  return content !== undefined && !(content.role === "value" && SEGMENT.replacing.test(place.segments?.[verbAt] ?? ""));
}

/** A page may be called `Share` too, so a verb that saves still counts there. */
function fillsShareDialog(place: Place, { verb, verbAt, reason }: UrlWrite): boolean {
  if (!SHARE_DIALOG.test(place.path) || isWikiSite(place) || isNamedByUsers(place) || verb || reason === REASONS.wikiSave)
    return false;
  return verbAt === undefined || SEGMENT.submitting.test(place.segments?.[verbAt] ?? "");
}

export function isPreview(parameters: readonly Parameter[]): boolean {
  return parameters.some(({ role, value }) => role === "preview" && !/^(?:0|false|no|)$/i.test(value ?? "1"));
}

export function opensEditor(parameters: readonly Parameter[]): boolean {
  return parameters.some((parameter) => parameter.role === "action" && ACTION.replacing.test(textOf(parameter)));
}

function mayMarkWrite({ role, name }: Parameter): boolean {
  return role === "action" || role === "button" || role === "verb" || isContent(role) || MAY_MARK_WRITE.test(name);
}

/** `action=save&text=...` */
function writeByAction(place: Place, parameters: readonly Parameter[]): UrlWrite | null {
  for (const verb of parameters) {
    if (verb.role !== "action" && !MAY_BE_ACTION.test(verb.name)) continue;
    const text = textOf(verb);
    if (METHOD_OVERRIDE.test(verb.name) && WRITING_METHOD.test(text)) return { reason: REASONS.methodOverride, verb };

    const isReplacing = ACTION.replacing.test(text);
    if (isReplacing || ACTION.submitting.test(text)) {
      const content = contentBeside(text, parameters);
      const isEntry = !isReplacing && content?.role !== "value" && !/create|new|paste|upload/i.test(text);
      if (content) return { reason: REASONS.verbAndContent, verb, content, isEntry };
    } else if (verb.role === "action") {
      const hasItem = parameters.some((other) => namesItem(other) || other.name === "counter");
      if (ACTION.counting.test(text) && (hasItem || isApi(place) || /^(?:in|de)cr/i.test(text)))
        return { reason: REASONS.counter, verb };
      // Wikis answer this with a page that asks for confirmation.
      const asksFirst = isWikiSite(place) || parameters.some(({ name }) => name === "title");
      if (ACTION.removing.test(text) && hasItem && !asksFirst) return { reason: REASONS.removal, verb };
    }
  }
  return null;
}

function asksToSave(parameter: Parameter): boolean {
  const { role, name, value } = parameter;
  if (role === "unknown") return !isSearchTerm(parameter) && ACTION.bareReplacing.test(value ?? "");
  // A sentence under a name such as `edit` is the content itself.
  const isVerb = role === "verb" && !ACTION.reading.test(name) && !/\+|%20/.test(value ?? "");
  // `sign` is a button in a guestbook, and a signature in an API.
  return (isVerb || (role === "button" && !/^[\da-f]{16,}$/i.test(value ?? ""))) && !SEARCH_BUTTON.test(textOf(parameter));
}

/** `Save=Save&text=...`, `edit=PAGE&text=...`, and a saving verb under a name of the program's own, as in `x=save&text=...` */
function writeByButton(place: Place, parameters: readonly Parameter[]): UrlWrite | null {
  const verb = parameters.find(asksToSave);
  if (!verb || (isSearch(place) && !/save|edit|write/.test(verb.name))) return null;
  const content = verb.name.includes("save") && place.isScript ? contentBeside("save", parameters) : namedContent(parameters);
  if (!content) return null;
  // Every search form has a submit button and a text field.
  if (verb.name.includes("submit") && content.role === "text" && !parameters.some(namesItem)) return null;
  const isEntry = /submit|sign|send|post|add/.test(verb.name) && content.role !== "value";
  return { reason: REASONS.verbAndContent, verb, content, isEntry };
}

/** `append=some+words`, `set=42` and `incr=1`, where the path names the thing and the parameter is both verb and content. */
function writeByParameterName(place: Place, parameters: readonly Parameter[]): UrlWrite | null {
  if (!parameters.some(({ name }) => VERB_AND_CONTENT_NAME.test(name)) || place.path.length <= 1 || isSearch(place)) return null;
  const first = parameters.find(({ role }) => role !== "incidental");
  if (first && COUNTING_NAME.test(first.name) && /^-?\d+$/.test(first.value ?? ""))
    return { reason: REASONS.counter, content: first };
  // Three words are more than the label of a button, such as "Save changes".
  const content = parameters.find(
    ({ name, value }) => SAVING_NAME.test(name) && value && (isStore(place) || value.split(/\+|%20/, 3).length === 3),
  );
  return content ? { reason: REASONS.verbAndContent, content } : null;
}

/** Software that needs no verb, because receiving the content is what makes it save. */
function writeByContentAlone(place: Place, parameters: readonly Parameter[]): UrlWrite | null {
  const content = namedContent(parameters);
  if (!content || (isSearch(place) && content.role !== "wikiText")) return null;
  const has = (test: (parameter: Parameter) => boolean) => parameters.some((parameter) => parameter.value && test(parameter));
  if (has((parameter) => parameter.role === "action" && ACTION.reading.test(textOf(parameter)))) return null;

  if (content.role === "wikiText") return { reason: REASONS.wikiSave, content };
  if (content.role === "value") {
    const hasKey = has(namesItem) || place.path.lastIndexOf("/") > 0;
    return hasKey && isStore(place) ? { reason: REASONS.keyAndValue, content } : null;
  }
  // An error report has a name and a message too, among many other things.
  const isSigned =
    content.role === "message" &&
    parameters.length <= MAX_FORM_FIELDS &&
    has(({ name }) => /^(?:name|author|nick(?:name)?)$/.test(name));
  if (isSigned || isGuestbookSite(place)) return { reason: REASONS.guestbookEntry, content, isEntry: true };

  const namesPage = has(({ role, value }) => role === "page" && !/^\d+$/.test(value ?? ""));
  if (namesPage && content.role === "text" && (isWikiSite(place) || has(({ name }) => name === "oldtime"))) {
    return { reason: REASONS.wikiSave, content };
  }
  return isStore(place) && has(({ role }) => role === "key") ? { reason: REASONS.keyAndValue, content } : null;
}
