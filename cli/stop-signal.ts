import { untilStopped } from "./server/until-stopped";

/** Aborts at Ctrl-C, at SIGTERM, and when the `serve` that started this process is gone. */
export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  void untilStopped().then(() => stopping.abort());
  // The channel to `serve` closes however that process ends.
  process.once("disconnect", () => stopping.abort());
  process.channel?.unref();
  if (process.send && !process.connected) stopping.abort();
  return stopping.signal;
}
