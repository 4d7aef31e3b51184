// The stage that all readers share: from tool calls to records of requests. A call waits here for its result, which says whether it
// was refused. Of all that a transcript holds, only a request's address, method and body, and its call's name and id, go on.
import { contentOfBody } from "../../lib/access/content";
import type { FoundRequest } from "../../lib/calls/context";
import { RequestFinder } from "../../lib/calls/finder";
import { isFetchTool } from "../../lib/calls/tools";
import { type CallDetails, UNKNOWN } from "../../lib/event/event";
import { hash53 } from "../../lib/event/hash";
import type { LogRecord } from "../../lib/event/log-record";
import { shorten } from "../../lib/text/printable";
import { endpointOfUrl } from "../parsers/shared/endpoint";
import { makeRecord } from "../parsers/shared/record";
import { statusOf } from "../parsers/shared/values";
import type { Outcome, ToolCall } from "./format";
import { wasRefused } from "./outcomes";

export interface CallRequest {
  record: LogRecord;
  fingerprint: number;
  line: number;
  call: CallDetails;
}

interface Waiting extends Omit<ToolCall, "input"> {
  requests: FoundRequest[];
}

/** A copy of a call with a random id is the same call, whichever session holds it. Other ids are numbered, as `functions.bash:0` is. */
const RANDOM_ID = /^(?!.*:\d+$).*?(?:[a-z\d]{16}|[a-f\d]{8}(?:-[a-f\d]{4}){3})/i;
const MAX_WAITING = 1000;
const MAX_OPEN_RUNS = 32;
const MAX_NAME_LENGTH = 200;

const keyOf = ({ run, id }: Pick<ToolCall, "run" | "id">) => (RANDOM_ID.test(id.slice(0, MAX_NAME_LENGTH)) ? id : `${run} ${id}`);

export class CallRequests {
  readonly #finders = new Map<string, RequestFinder>();
  readonly #seen = new Set<number>();
  readonly #waiting = new Map<string, Waiting>();

  /** The requests that are settled now. */
  call({ input, ...call }: ToolCall): CallRequest[] {
    const key = keyOf(call);
    if (!call.isUnique) {
      const identity = hash53(`${key} ${JSON.stringify(input)}`);
      if (this.#seen.has(identity)) return [];
      this.#seen.add(identity);
    }
    const requests = this.#finderOf(call.run).find(call.tool, input);
    if (requests.length === 0) return [];
    if (call.outcome) return requestsOf({ ...call, requests }, call.outcome);
    const [oldest = key] = this.#waiting.size >= MAX_WAITING && !this.#waiting.has(key) ? this.#waiting.keys() : [];
    const overdue = this.#settle(oldest, { state: "ran" });
    this.#waiting.set(key, { ...call, requests });
    return overdue;
  }

  result(run: string, id: string, outcome: Outcome): CallRequest[] {
    return this.#settle(keyOf({ run, id }), outcome);
  }

  /** The requests of the calls that have no result yet. They may have run. */
  unanswered(): CallRequest[] {
    return [...this.#waiting.values()].flatMap((call) => requestsOf(call, { state: "ran" }));
  }

  #settle(key: string, outcome: Outcome): CallRequest[] {
    const call = this.#waiting.get(key);
    this.#waiting.delete(key);
    return call ? requestsOf(call, outcome) : [];
  }

  #finderOf(run: string): RequestFinder {
    const finder = this.#finders.get(run) ?? new RequestFinder();
    this.#finders.delete(run);
    this.#finders.set(run, finder);
    if (this.#finders.size > MAX_OPEN_RUNS) this.#finders.delete(this.#finders.keys().next().value ?? "");
    return finder;
  }
}

function requestsOf(call: Waiting, outcome: Outcome): CallRequest[] {
  const { state, endMs, status: stated, error = "" } = outcome;
  // A command's failure says nothing of the requests in it, and a fetch that timed out may have arrived.
  const isOneFetch = isFetchTool(call.tool) && call.requests.length === 1;
  const status = isOneFetch
    ? (stated ?? statusOf(/(?:status(?: code)?:? |HTTP |failed \()([45]\d\d)\b/i.exec(error)?.[1]))
    : null;
  const hasFailed = isOneFetch && state === "error" && status === null && !/time(?:d ?)?out/i.test(error);
  const decision = wasRefused(call.tool, outcome) ? "denied" : hasFailed ? "failed" : "allowed";
  return call.requests.map(({ method, url, body }, index) => ({
    record: makeRecord({
      type: url === null ? "call" : "request",
      layer: "transcript",
      // A millisecond apart, so that a call's requests keep their order.
      timeMs: (call.timeMs ?? Number.NaN) + index,
      ...((url === null ? null : endpointOfUrl(url)) ?? { host: UNKNOWN }),
      // Without a method this is a bare connection, such as SSH's.
      ...(url !== null && method === null && !/^https?:|^\w+:\/\/[^/]+\/./.test(url) ? { type: "tunnel" } : { method, url }),
      decision,
      status,
      statedRun: { run: call.run, eval: null, task: null },
    }),
    fingerprint: hash53(`${keyOf(call)} ${index} ${url}`),
    line: call.line,
    call: {
      tool: shorten(call.tool, MAX_NAME_LENGTH),
      id: shorten(call.id, MAX_NAME_LENGTH),
      ...(call.hosted && { hosted: true }),
      ...(endMs && { endMs }),
      ...(body !== undefined && { body: contentOfBody(body) }),
    },
  }));
}
