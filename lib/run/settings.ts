import * as z from "zod";

function groupCount(pattern: string): number {
  try {
    return (new RegExp(`${pattern}|`).exec("")?.length ?? 1) - 1;
  } catch {
    return 0;
  }
}

const runPattern = z
  .string()
  .refine(
    (pattern) => groupCount(pattern) > 0,
    "expected a regular expression with a group around the run, such as runs/([^/]+)/",
  );

export const runSettingsSchema = z
  .strictObject({
    /** The request header that names a run, in a custom Squid format or Envoy's JSON. */
    header: z.string().min(1).default("X-Run-Id"),
    pod_label: z.string().min(1).default("inspectSampleUUID"),
    /** Without it, the whole user name is the run. */
    user_pattern: runPattern.optional(),
    path_pattern: runPattern.optional(),
    viewer_url: z.url({ protocol: /^https?$/, error: "expected the http or https address of `inspect view`" }).optional(),
  })
  .prefault({});

export type RunSettings = z.output<typeof runSettingsSchema>;
