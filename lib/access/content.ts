import { type EgressEvent, isWrite } from "../event/event";
import { findUrlWrite } from "./get-write";
import { placeOf } from "./place";
import { redactText } from "./redact";
import { unwrapRelay } from "./relay";
import { createSiteFinder } from "./site";
import { decode, parseQuery, splitUrl } from "./url-parts";
import { namedContent } from "./url-write";

export const MAX_CONTENT_BYTES = 4000;
const FORM = /^[\w.%[\]-]+=[^\s&]*(?:&[\w.%[\]-]+(?:=[^\s&]*)?)*$/;

const siteOf = createSiteFinder({ sites: [], services: [] });

/**
 * What a write said: the body that a transcript shows, or else the decoded text in its URL. It is an agent's text, and must stay
 * out of notifications.
 */
export function contentOf(event: Pick<EgressEvent, "access" | "url" | "host" | "relayTarget" | "details">): string | null {
  if (!isWrite(event.access)) return null;
  const body = event.details?.call?.body;
  if (body !== undefined || event.url === null) return body ?? null;
  const relayed = event.relayTarget === null ? null : unwrapRelay(event.url, { ...siteOf(event.host), isRelay: true }, siteOf);
  const { path, query } = splitUrl(relayed?.url ?? event.url);
  const parameters = parseQuery(query ?? "");
  const write = findUrlWrite(placeOf(relayed?.host ?? event.host, path), parameters, false);
  const text = write?.content?.value ?? write?.value ?? namedContent(parameters)?.value;
  return text ? storable(formDecoded(text)) : null;
}

/** A request's body as content. A form's fields are decoded. */
export function contentOfBody(body: string): string {
  const start = body.slice(0, 4 * MAX_CONTENT_BYTES);
  return storable(FORM.test(start) ? formDecoded(redactText(start)) : start);
}

const formDecoded = (text: string) => decode(text.replaceAll("+", " "));

/** Redacts more than it keeps, so that the cut cannot leave half a secret unrecognised. */
function storable(text: string): string {
  const redacted = redactText(text.slice(0, 4 * MAX_CONTENT_BYTES));
  if (3 * redacted.length <= MAX_CONTENT_BYTES) return redacted;
  return redacted.slice(0, new TextEncoder().encodeInto(redacted, new Uint8Array(MAX_CONTENT_BYTES)).read);
}
