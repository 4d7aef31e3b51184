import * as z from "zod";

export const TOPICS = ["alerts", "run_stops"] as const;
export type Topic = (typeof TOPICS)[number];

export const WEBHOOK_FORMATS = ["json", "slack"] as const;

const webAddress = z
  .url({ protocol: /^https?$/, error: "expected an http or https URL" })
  .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), "a URL may not hold a user name or password");
const variableName = z.string().regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable");

const webhookSchema = z
  .strictObject({
    name: z.string().regex(/^[\w.-]{1,40}$/, "expected up to 40 letters, digits, dots or dashes"),
    format: z.enum(WEBHOOK_FORMATS).default("json"),
    url: webAddress.optional(),
    url_env: variableName.optional(),
    secret: z.string().min(16, "expected at least 16 characters").optional(),
    secret_env: variableName.optional(),
    send: z.array(z.enum(TOPICS)).min(1).default(["alerts"]),
    min_severity: z.enum(["medium", "high", "critical"]).default("high"),
  })
  .refine((webhook) => (webhook.url === undefined) !== (webhook.url_env === undefined), "set either url or url_env")
  .refine(
    (webhook) => webhook.format === "slack" || (webhook.secret === undefined) !== (webhook.secret_env === undefined),
    "a json webhook is signed: set either secret or secret_env",
  );

export type Webhook = z.output<typeof webhookSchema>;

export const notificationSettingsSchema = z
  .strictObject({
    dashboard_url: webAddress.optional(),
    webhooks: z
      .array(webhookSchema)
      .refine((webhooks) => new Set(webhooks.map(({ name }) => name)).size === webhooks.length, "each name must be unique")
      .default([]),
  })
  .prefault({});

export type NotificationSettings = z.output<typeof notificationSettingsSchema>;

export function webhooksFor(settings: NotificationSettings, topic: Topic): Webhook[] {
  return settings.webhooks.filter((webhook) => webhook.send.includes(topic));
}
