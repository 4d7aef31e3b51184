import { addEvents, aRun, testWorkspace } from "../../../db/testing/workspace";
import { createClassifier } from "../../../lib/access/classify";
import { anEvent } from "../../../lib/event/testing/events";
import { parsePolicy } from "../../../lib/policy/policy-yaml";
import { defaultSettings } from "../../../lib/settings/settings";
import { DAY_MS, HOUR_MS } from "../../../lib/time/periods";

export const START_MS = Date.UTC(2026, 4, 4);
export const at = (day: number, hour = 12) => START_MS + day * DAY_MS + hour * HOUR_MS;
export const policyOf = (yaml: string) => parsePolicy(yaml, "policy.yaml");

const classify = createClassifier(defaultSettings());

/** A classified request from `RUN METHOD HOST/PATH`, where a run named `EVAL-N` belongs to that eval. */
export function request(line: string, fields = {}) {
  const [run, method = "GET", place = ""] = line.split(" ");
  const host = place.split("/")[0] ?? "";
  if (method === "CONNECT")
    return anEvent({ run, method, host, url: null, access: "opaque", blindSpot: "tunnel", timeMs: at(0), ...fields });
  const { reason, ...classified } = classify(host).classify(method, `https://${place}`, true);
  return anEvent({ run, method, host, ...classified, accessReason: reason, timeMs: at(0), ...fields });
}

export async function workspaceWith(events: ReturnType<typeof anEvent>[], settings = {}) {
  const workspace = testWorkspace(settings);
  const runs = new Set(events.flatMap(({ run }) => (run?.includes("-") ? run : [])));
  await workspace.store.saveRuns([...runs].map((run) => aRun(run, { eval: run.replace(/-\d+$/, "") })));
  await addEvents(workspace, events);
  return workspace;
}
