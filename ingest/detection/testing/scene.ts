import { addEvents, aRun, testWorkspace } from "../../../db/testing/workspace";
import { classify } from "../../../lib/access/testing/classify";
import { anEvent } from "../../../lib/event/testing/events";
import { DAY_MS, HOUR_MS } from "../../../lib/time/periods";
import { alertExportRows } from "../../../usecases/alerts/export-alerts";
import { analyse } from "../../analyse";

/** Day 0 is a Monday. */
export const at = (day, hour = 0) => Date.UTC(2026, 2, 2) + day * DAY_MS + Math.round(hour * HOUR_MS);
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** A small fleet to act a case out in. It goes through the real classifier, store and analysis. */
export class Scene {
  events = [];
  runs = [];

  /** Fills some days with runs that only call their model. */
  constructor(days = 0, { runsPerDay = 48, hasManifest = true, settings = {} } = {}) {
    this.hasManifest = hasManifest;
    this.workspace = testWorkspace(settings);
    for (let day = 0; day < days; day++) times(runsPerDay, (index) => this.run(at(day, (24 * index) / runsPerDay)));
  }

  /** Starts a run, by default of a task of its own. */
  run(startedMs, { task = `task-${this.runs.length}`, eval: evalName = "browse" } = {}) {
    const number = this.runs.length;
    const run = aRun(`run-${number}`, { eval: evalName, task, startedMs, endedMs: startedMs + HOUR_MS });
    this.runs.push(run);
    let nextMs = startedMs;
    const log = (fields) => {
      nextMs += 1000;
      this.events.push(anEvent({ timeMs: nextMs, run: run.run, client: `10.1.${number >> 8}.${number & 255}`, ...fields }));
      return actor;
    };
    const actor = {
      log,
      send(method, address, fields = {}) {
        const { reason, ...request } = classify(address, method);
        return log({ ...request, method, accessReason: reason, ...fields });
      },
      get: (address, fields) => actor.send("GET", address, fields),
      connect: (host, fields) => log({ host, url: null, method: "CONNECT", access: "opaque", blindSpot: "tunnel", ...fields }),
      lookUp: (host) => log({ host, url: null, method: null, access: "lookup", layer: "network", status: null }),
    };
    return actor.send("POST", "api.model.example/v1/messages");
  }

  async alerts() {
    if (this.hasManifest) await this.workspace.store.saveRuns(this.runs);
    await addEvents(this.workspace, this.events);
    await analyse(this.workspace);
    return alertExportRows(this.workspace, {});
  }

  /** Each signal of some kinds as "severity subject", in time order for each subject. */
  async signals(...kinds) {
    return (await this.alerts()).flatMap(({ subject, signals }) =>
      signals.filter(({ kind }) => kinds.includes(kind)).map(({ severity }) => `${severity} ${subject}`),
    );
  }
}
