/** The fields that a generic log can supply. They have the names that `export events` gives them. */
export const EVENT_FIELDS = [
  "time",
  "duration_ms",
  "run",
  "eval",
  "task",
  "client",
  "host",
  "port",
  "dest_ip",
  "method",
  "url",
  "access",
  "decision",
  "status",
  "bytes_sent",
  "bytes_received",
  "layer",
] as const;
export type EventField = (typeof EVENT_FIELDS)[number];
