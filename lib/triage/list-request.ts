import { SIGNAL_KINDS } from "../detectors/registry";
import { parseFilter } from "../view/filter-params";
import { choiceOf, firstValue, type Params } from "../view/params";
import type { AlertQuery } from "./alert-query";
import { LIST_NAMES, type ListName } from "./inbox";

const MAX_SEARCH_LENGTH = 200;

/** The list that a URL asks for, and what narrows it. */
export function listRequest(params: Params): { show: ListName; narrowing: AlertQuery } {
  const kind = SIGNAL_KINDS.find((name) => name === firstValue(params, "kind"));
  const search = firstValue(params, "q")?.trim().slice(0, MAX_SEARCH_LENGTH) || undefined;
  const { fromMs, toMs } = parseFilter(params).filter;
  return { show: choiceOf(params, "show", LIST_NAMES), narrowing: { search, kinds: kind && [kind], fromMs, toMs } };
}
