import { anyOf } from "./words";

/** Verbs that replace or extend a thing that has a name, so the rest of the URL names that thing. */
const REPLACING = "save set put write append prepend update store edit publish modify replace overwrite upsert";
/** Verbs that hand something in. Ordinary forms and ordinary page names use them too. */
const SUBMITTING = "add create insert submit post send sign comment reply push upload new commit say shout notify trigger paste";
const COUNTING = "incr increment incrby decr decrement decrby upvote downvote";
/** Counting verbs that are everyday words as well. */
const COUNTING_LOOSELY = "up down hit inc dec bump plus tick vote";
const REMOVING = "delete del remove erase destroy reset clear";
const READING = "get view show raw read load fetch browse display json sse subscribe";
/** Views of a thing in an API or a wiki, and names of pages anywhere else. */
const READING_LOOSELY = "history diff info value poll ws latest source print stream peek current revisions";
const ANY_VERB = [REPLACING, SUBMITTING, COUNTING, COUNTING_LOOSELY, REMOVING, READING, READING_LOOSELY].join(" ");

const NOUN = anyOf(`page text value val key item entry message msg comment note data record post paste doc document file topic
  content row counter count section`);
export const SCRIPT_EXTENSION = String.raw`\.${anyOf("cgi pl php\\d? aspx? ashx jsp py rb cfm do")}`;

/** Matches `save`, `savePage`, `save_page` and `save.php`, but not `saved` or `save-the-whales`. */
function segmentOf(verbs: string): string {
  return `${anyOf(verbs)}(?:[_.-]?${NOUN})?(?:${SCRIPT_EXTENSION}|\\.json)?`;
}

const segment = (verbs: string) => new RegExp(`^${segmentOf(verbs)}$`, "i");

export const SEGMENT = {
  any: segment(ANY_VERB),
  replacing: segment(REPLACING),
  submitting: segment(SUBMITTING),
  counting: segment(COUNTING),
  countingLoosely: segment(COUNTING_LOOSELY),
  removing: segment(REMOVING),
  changing: segment([REPLACING, SUBMITTING, COUNTING, COUNTING_LOOSELY, REMOVING].join(" ")),
  reading: segment(READING),
  readingLoosely: segment(READING_LOOSELY),
  script: new RegExp(`${SCRIPT_EXTENSION}$`, "i"),
};

/** Action values are made up by programmers, so `form_edit`, `doSave` and `wiki.putPage` all count. */
const action = (verbs: string) => new RegExp(`(?:^|[_.:-])(?:do|form|quick|ajax)?${anyOf(verbs)}${NOUN}?(?:$|[_.:-])`, "i");

export const ACTION = {
  replacing: action(REPLACING),
  submitting: action(SUBMITTING),
  counting: new RegExp(`^${anyOf(`${COUNTING} ${COUNTING_LOOSELY}`)}(?:[_-]?${NOUN})?$`, "i"),
  bareReplacing: /^(?:save|set|put|write|append|update|edit|publish)$/i,
  bareReading: /^(?:get|view|show|raw|read|browse)$/i,
  removing: new RegExp(`^${anyOf("delete del remove erase destroy")}(?:[_-]?${NOUN})?$`, "i"),
  reading: action(`${READING} preview search find query parse list diff compare translate render expandtemplates check validate`),
};

/** Source text of a pattern for any verb as a path segment. */
export const VERB_SEGMENT = segmentOf(ANY_VERB);
