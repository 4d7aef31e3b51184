import { REMEMBERED, type Slot } from "../../lib/event/entries";
import type { EgressEvent, RunEvidence } from "../../lib/event/event";
import { type EventPacker, PackedRow } from "../../lib/event/event-packer";
import type { Normaliser } from "../../lib/event/normalise";
import type { Endpoint, Outcome, Sender } from "../../lib/event/packed-events";
import { CutLine, type LineCutter } from "../parsers/line-cutter";
import { lineWindow, windowBytes } from "../parsers/line-window";
import { FieldMemo } from "./field-memo";
import type { Fingerprints } from "./fingerprints";
import { type KnownOrigin, UrlShortcut, type Verdict } from "./url-shortcut";

interface KnownSender {
  slot: Slot<Sender>;
  runEvidence: RunEvidence | null;
  isOutside: boolean;
}

interface KnownEndpoint {
  slot: Slot<Endpoint>;
  internal: boolean;
  /** Null for a tunnel. */
  origin: KnownOrigin | null;
}

interface KnownResult {
  example: Outcome;
  /** The example's own verdict, which holds for every tunnel. */
  verdict: Verdict;
  slots: Slot<Outcome>[];
}

const PLAIN_AUTHORITY = /^(?:https?:\/\/)?[\w.-]+(?::\d+)?$/;

/**
 * Packs a line straight from its bytes, where the parser has already dealt with its sender, its endpoint and its result. It decides
 * nothing about those itself: it repeats what the events of earlier lines showed.
 */
export class Shortcut {
  readonly cut = new CutLine();
  readonly #senders = new FieldMemo<KnownSender>(REMEMBERED.senders);
  readonly #endpoints = new FieldMemo<KnownEndpoint>(REMEMBERED.endpoints);
  readonly #results = new FieldMemo<KnownResult>(REMEMBERED.outcomes);
  readonly #urls = new UrlShortcut(this.cut);
  readonly #row = new PackedRow();
  #canLearn = false;

  constructor(
    private readonly cutLine: LineCutter,
    private readonly normaliser: Normaliser,
    private readonly fingerprints: Fingerprints,
    private readonly packer: EventPacker,
  ) {}

  /** Where this says no, the line is the parser's, and `learn` should be shown its event. */
  take(start: number, sourceLine: number): boolean {
    const { cut } = this;
    this.#canLearn = this.cutLine(start, cut);
    if (!this.#canLearn) return false;
    const sender = this.#senders.get(cut.sender);
    const endpoint = this.#endpoints.get(cut.endpoint);
    const result = this.#results.get(cut.result);
    if (!sender || !endpoint || !result || (sender.isOutside && endpoint.internal)) return false;
    const row = this.#row;
    if (!endpoint.origin) row.setResource("", null, null);
    const verdict = endpoint.origin ? this.#urls.read(endpoint.origin, result.example.method, row) : result.verdict;
    if (!verdict) return false;
    if (sender.runEvidence === null || sender.runEvidence === "address") this.#followLease(sender);

    row.timeMs = cut.timeMs;
    row.fingerprint = this.fingerprints.ofBytes(windowBytes, start, cut.end);
    row.durationMs = cut.durationMs;
    row.sourceLine = sourceLine;
    row.bytesSent = cut.bytesSent;
    row.bytesReceived = cut.bytesReceived;
    this.packer.addRow(row, sender.slot, endpoint.slot, this.#outcomeOf(result, verdict, sender.runEvidence, endpoint.internal));
    return true;
  }

  learn(event: EgressEvent): void {
    const { cut, packer, normaliser } = this;
    const wasCut = this.#canLearn;
    this.#canLearn = false;
    if (!wasCut || event.connection !== null || event.details !== null) return;
    const isTunnel = cut.pathStart === cut.urlEnd;
    if (isTunnel !== (event.url === null)) return;
    if (!this.#senders.get(cut.sender)) {
      const isOutside = normaliser.isOutside(event.client);
      this.#senders.add(cut.sender, { slot: packer.senderOf(event), runEvidence: event.runEvidence, isOutside });
    }
    if (!this.#results.get(cut.result)) {
      const verdict = { access: event.access, reason: event.accessReason, blindSpot: event.blindSpot };
      this.#results.add(cut.result, { example: packer.outcomeOf(event).entry, verdict, slots: [] });
    }
    if (this.#endpoints.get(cut.endpoint)) return;
    const authority = lineWindow.text.slice(cut.urlStart, cut.pathStart);
    const slot = packer.endpointOf(event);
    if (!PLAIN_AUTHORITY.test(authority) || !(isTunnel || slot.entry.origin === authority)) return;
    const origin = isTunnel ? null : this.#urls.originOf(event.host, normaliser.classifierOf(event.host));
    this.#endpoints.add(cut.endpoint, { slot, internal: event.internal, origin });
  }

  /** Where the log names no run, it depends on who had the address at the time. */
  #followLease(sender: KnownSender): void {
    const { client, run: lastRun } = sender.slot.entry;
    const run = this.normaliser.runAt(client, this.cut.timeMs);
    if (run === lastRun) return;
    sender.slot = this.packer.senderOf({ run, client });
    sender.runEvidence = run === null ? null : "address";
  }

  #outcomeOf(result: KnownResult, verdict: Verdict, runEvidence: RunEvidence | null, internal: boolean): Slot<Outcome> {
    const { access, reason: accessReason, blindSpot } = verdict;
    for (const slot of result.slots) {
      const { entry } = slot;
      const isSameVerdict = entry.accessReason === accessReason && entry.access === access && entry.blindSpot === blindSpot;
      if (isSameVerdict && entry.runEvidence === runEvidence && entry.internal === internal) return slot;
    }
    const slot = this.packer.outcomeOf({ ...result.example, access, accessReason, blindSpot, runEvidence, internal });
    result.slots.push(slot);
    return slot;
  }
}
