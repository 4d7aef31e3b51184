import * as z from "zod";
import { servicesSchema, siteRulesSchema } from "../access/settings";
import { serverSettingsSchema } from "../auth/settings";
import { detectionSettingsSchema } from "../detectors/registry";
import { mappingsSchema } from "../event/mapping-settings";
import { notificationSettingsSchema } from "../notify/settings";
import { policySettingsSchema } from "../policy/settings";
import { runSettingsSchema } from "../run/settings";
import { clickHouseSettingsSchema } from "../store/clickhouse-settings";

const hostList = z
  .array(
    z.union(
      [z.cidrv4(), z.cidrv6(), z.ipv6(), z.string().regex(/^(\*?\.)?[\w-]+(\.[\w-]+)*$/)],
      "expected an address, a CIDR range or a domain",
    ),
  )
  .default([]);

/** The configuration file. Keys keep the file's snake_case spelling, so that messages and docs can name them as they are. */
export const settingsSchema = z.strictObject({
  network: z.strictObject({ internal: hostList, proxies: hostList }).prefault({}),
  runs: runSettingsSchema,
  mappings: mappingsSchema,
  sites: siteRulesSchema,
  services: servicesSchema,
  detection: detectionSettingsSchema,
  notifications: notificationSettingsSchema,
  policy: policySettingsSchema,
  server: serverSettingsSchema,
  retention: z.strictObject({ days: z.int().min(1).optional() }).prefault({}),
  clickhouse: clickHouseSettingsSchema,
});

export type Settings = z.output<typeof settingsSchema>;

export function defaultSettings(overrides: z.input<typeof settingsSchema> = {}): Settings {
  return settingsSchema.parse(overrides);
}
