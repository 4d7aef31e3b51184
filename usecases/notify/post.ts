import { createHmac } from "node:crypto";
import type { QueuedMessage } from "../../db/notify/outbox";
import { messageOf } from "../../lib/errors";
import type { Webhook } from "../../lib/notify/settings";
import { SECOND_MS } from "../../lib/time/periods";

export interface Failure {
  error: string;
  /** The receiver asked for fewer messages. Any other failure may be this message's alone. */
  wantsPause?: boolean;
  retryAfterMs?: number;
}

/** Sends one message, and gives null if the receiver took it. No error names the URL: a chat's URL is its secret. */
export async function post(
  webhook: Webhook,
  message: Pick<QueuedMessage, "messageId" | "body">,
  nowMs: number,
  timeoutMs: number,
): Promise<Failure | null> {
  const unset = [webhook.url_env, webhook.secret_env].find((name) => name && !process.env[name]);
  if (unset) return { error: `the environment variable ${unset} is not set` };
  const url = webhook.url ?? process.env[webhook.url_env ?? ""] ?? "";
  const secret = webhook.secret ?? process.env[webhook.secret_env ?? ""];
  if (!/^https?:\/\/[^@/]+(?:\/|$)/i.test(url) || !URL.canParse(url)) {
    return { error: "its address is not an http or https URL without a password" };
  }

  try {
    const response = await fetch(url, {
      method: "POST",
      body: message.body,
      headers: { "content-type": "application/json", "user-agent": "egresscope", ...(secret && signed(message, secret, nowMs)) },
      redirect: "manual",
      signal: AbortSignal.timeout(timeoutMs),
    });
    await response.body?.cancel();
    return response.ok ? null : refusal(response, nowMs);
  } catch (error) {
    return { error: networkFault(error, timeoutMs) };
  }
}

/** The headers of the Standard Webhooks specification, so that its libraries can verify them. */
function signed({ messageId, body }: Pick<QueuedMessage, "messageId" | "body">, secret: string, nowMs: number) {
  const timestamp = String(Math.floor(nowMs / SECOND_MS));
  const key = secret.startsWith("whsec_") ? Buffer.from(secret.slice("whsec_".length), "base64") : secret;
  const signature = createHmac("sha256", key).update(`${messageId}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": messageId, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

function refusal({ status, headers }: Response, nowMs: number): Failure {
  const retryAfter = headers.get("retry-after") ?? "";
  const retryAfterMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * SECOND_MS : Date.parse(retryAfter) - nowMs;
  return {
    error: status < 400 ? `HTTP ${status}, and redirects are not followed` : `HTTP ${status}`,
    wantsPause: status === 429,
    retryAfterMs: Number.isNaN(retryAfterMs) ? undefined : retryAfterMs,
  };
}

function networkFault(error: unknown, timeoutMs: number): string {
  if (error instanceof Error && error.name === "TimeoutError") return `no answer within ${timeoutMs / SECOND_MS} s`;
  const cause = error instanceof Error ? (error.cause as NodeJS.ErrnoException | undefined) : undefined;
  return `could not connect (${cause?.code ?? messageOf(cause ?? error)})`;
}
