import * as z from "zod";
import { DECISIONS } from "./event";
import { EVENT_FIELDS } from "./event-fields";

const literal = z.union([z.string(), z.number(), z.boolean()]).transform(String);

const mappingSchema = z.strictObject({
  /** For each event field, the log's column or key. Dots lead into nested JSON. */
  fields: z
    .partialRecord(z.enum(EVENT_FIELDS), z.string().min(1))
    .refine((fields) => fields.time !== undefined, "needs `time`")
    .refine((fields) => (fields.url ?? fields.host ?? fields.dest_ip) !== undefined, "needs `url`, `host` or `dest_ip`"),
  /** Only records with these values are requests. The others are skipped. */
  when: z.record(z.string(), literal).default({}),
  /** Values for the fields that a record lacks. */
  defaults: z.partialRecord(z.enum(EVENT_FIELDS), literal).default({}),
  /** The log's own words for each decision. */
  decisions: z.partialRecord(z.enum(DECISIONS), z.array(literal)).default({}),
});

export const mappingsSchema = z.array(mappingSchema).default([]);
export type Mapping = z.output<typeof mappingSchema>;
