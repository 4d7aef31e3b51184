import { setTimeout as sleep } from "node:timers/promises";
import { median } from "../../lib/detectors/statistics";
import { type Dashboard, loadMs } from "./pages";

export interface ExportFigures {
  rows: number;
  rowsPerSecond: number;
  pageMs: number | null;
  /** The most that the server held in each half of the time. Memory that grows with the rows shows in the second. */
  megabytes: [number | null, number | null];
}

/** Downloads events as CSV until they end or the time is up, and loads a page every second meanwhile. */
export async function timeExport(dashboard: Dashboard, pagePath: string | null, seconds: number): Promise<ExportFigures> {
  const { url } = dashboard;
  const startMs = performance.now();
  let [lines, isDone] = [0, false];
  const loads: number[] = [];
  const browsing = (async () => {
    while (pagePath && !isDone) {
      loads.push(await loadMs(url + pagePath));
      await sleep(1000);
    }
  })();
  const held: number[] = [];
  const watch = setInterval(() => held.push(dashboard.megabytes("now") ?? 0), 100);

  const reader = (await fetch(`${url}/api/export/events`)).body?.getReader();
  for (
    let chunk = await reader?.read();
    chunk?.value && performance.now() - startMs < seconds * 1000;
    chunk = await reader?.read()
  ) {
    for (let at = chunk.value.indexOf(10); at >= 0; at = chunk.value.indexOf(10, at + 1)) lines++;
  }
  const rows = lines - 1;
  const rowsPerSecond = rows / ((performance.now() - startMs) / 1000);
  isDone = true;
  clearInterval(watch);
  await Promise.all([reader?.cancel(), browsing]);

  const mostOf = (samples: number[]) => Math.max(0, ...samples) || null;
  const half = held.length / 2;
  return {
    rows,
    rowsPerSecond,
    pageMs: pagePath ? median(loads) : null,
    megabytes: [mostOf(held.slice(0, half)), mostOf(held.slice(half))],
  };
}
