import * as z from "zod";

const atLeast = (minimum: number, fallback: number) => z.int().min(minimum).default(fallback);

export const detectionSettingsSchema = z
  .strictObject({
    learning_days: z.int().min(1).max(28).default(7),
    dormant_hot: z
      .strictObject({
        min_tasks: atLeast(3, 8),
        min_ratio: z.number().min(1).default(5),
        max_usual_share: z.number().min(0).max(1).default(0.05),
        runs_per_task: z.number().min(1).default(2.5),
      })
      .prefault({}),
    write: z.strictObject({ all_to_inbox: z.boolean().default(false) }).prefault({}),
    shared_channel: z.strictObject({ critical_runs: atLeast(2, 5), min_readers: atLeast(2, 3) }).prefault({}),
    upload: z
      .strictObject({ min_megabytes: z.number().positive().default(5), min_ratio: z.number().min(1).default(20) })
      .prefault({}),
    beacon: z.strictObject({ min_requests: atLeast(4, 10) }).prefault({}),
    dns_tunnel: z.strictObject({ min_names: atLeast(2, 20), min_length: atLeast(8, 24) }).prefault({}),
  })
  .prefault({});

export type DetectionSettings = z.output<typeof detectionSettingsSchema>;
