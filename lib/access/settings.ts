import * as z from "zod";

export const SERVICE_CATEGORIES = [
  "tunnel",
  "paste",
  "request_catcher",
  "shortener",
  "relay",
  "file_drop",
  "key_value",
  "notification",
] as const;
export type ServiceCategory = (typeof SERVICE_CATEGORIES)[number];

const hostName = z
  .string()
  .regex(/^(\*?\.)?[\w-]+(\.[\w-]+)*$/, "expected a host or a domain, without a scheme, a port or a path")
  .transform((host) => host.replace(/^\*?\./, "").toLowerCase());

const parameterNames = z.array(z.string().min(1).toLowerCase());

const siteRuleSchema = z
  .strictObject({
    host: hostName,
    path: z.string().startsWith("/", "expected a path that starts with /").optional(),
    methods: z
      .array(
        z
          .string()
          .regex(/^[A-Za-z-]+$/, "expected an HTTP method")
          .toUpperCase(),
      )
      .min(1)
      .optional(),
    query: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).optional(),
    access: z.enum(["read", "write", "likely_write"]).optional(),
    reason: z.string().min(1).max(200).optional(),
    identity: parameterNames.optional(),
    ignore: parameterNames.optional(),
    secrets: parameterNames.optional(),
  })
  .refine((rule) => rule.access || rule.identity || rule.ignore || rule.secrets, {
    message: "expected at least one of access, identity, ignore and secrets",
  })
  .refine((rule) => rule.access || !rule.reason, { path: ["reason"], message: "a reason needs an access" });

export type SiteRule = z.output<typeof siteRuleSchema>;

export const siteRulesSchema = z.array(siteRuleSchema).default([]);

export const servicesSchema = z
  .array(
    z.strictObject({
      domain: hostName,
      /** `none` takes a domain out of the built-in catalogue. */
      category: z.enum([...SERVICE_CATEGORIES, "none"]),
      name: z.string().min(1).max(80).optional(),
    }),
  )
  .default([]);

/** The part of the settings that classification reads. */
export interface AccessSettings {
  sites: SiteRule[];
  services: z.output<typeof servicesSchema>;
}
