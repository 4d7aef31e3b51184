import { KeywordSearch } from "../text/keyword-search";
import { NOTABLE_PATH_HINTS } from "./place";
import { SECRET_HINTS } from "./redact";

/** What a URL may hold, as bits. Each one that is missing spares the classifier several patterns. */
export const SIGN = { secret: 1, notablePath: 2, parameters: 4 } as const;
export const EVERY_SIGN = SIGN.secret | SIGN.notablePath | SIGN.parameters;

let search: KeywordSearch | undefined;

/** The signs in a stretch of printable ASCII. Those of a URL are the signs of all that follows its origin, and any secret in that. */
export function signsIn(view: DataView, start: number, end: number): number {
  search ??= new KeywordSearch([
    [SIGN.secret, SECRET_HINTS],
    [SIGN.notablePath, NOTABLE_PATH_HINTS],
    [SIGN.parameters, ["?", "#", "="]],
  ]);
  return search.marksIn(view, start, end);
}
