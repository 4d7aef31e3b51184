import * as z from "zod";
import { userPatternSchema } from "./user-pattern";

export const policySettingsSchema = z
  .strictObject({
    eval_users: userPatternSchema.refine((pattern) => pattern.includes("{eval}"), "must contain {eval}").default("{eval}-*"),
    run_user: userPatternSchema.refine((pattern) => pattern.includes("{run}"), "must contain {run}").default("{run}"),
    relied_on_days: z.int().min(1).max(28).default(7),
  })
  .prefault({});
