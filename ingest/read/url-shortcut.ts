import type { Classification, SiteClassifier } from "../../lib/access/classify";
import { REASONS } from "../../lib/access/reasons";
import { SIGN, signsIn } from "../../lib/access/signs";
import type { PackedRow } from "../../lib/event/event-packer";
import { hashAscii } from "../../lib/event/hash";
import { impliedResource } from "../../lib/event/packed-events";
import { type CutLine, FieldKey, UNTIL } from "../parsers/line-cutter";
import { lineWindow, windowBytes } from "../parsers/line-window";
import { FieldMemo } from "./field-memo";

export type Verdict = Pick<Classification, "access" | "reason" | "blindSpot">;

export interface KnownOrigin {
  host: string;
  site: SiteClassifier;
  signs: number;
  /** How many bytes before the path spell the site's name, or 0 where the log spells it otherwise. */
  nameLength: number;
}

type KnownUrl = Verdict & Pick<PackedRow, "ownResource" | "impliedHash">;

const PLAIN_READ: Verdict = { access: "read", reason: REASONS.plainRead, blindSpot: null };
const SLASH = 0x2f;
const SIGHTINGS = 1 << 14;

/** Classifies the URL of a cut line: a plain one by its bytes alone, and one that keeps coming from memory. */
export class UrlShortcut {
  readonly #key = new FieldKey();
  readonly #known = new FieldMemo<KnownUrl>(SIGHTINGS);
  /** The hashes of recent URLs. Most occur once, so only a second sighting is worth remembering. */
  readonly #sighted = new Int32Array(SIGHTINGS);

  constructor(private readonly cut: CutLine) {}

  originOf(host: string, site: SiteClassifier): KnownOrigin {
    const { cut } = this;
    const isSpelledOut = lineWindow.text.endsWith(site.name, cut.pathStart) && site.name === impliedResource(host, "");
    const signs = signsIn(windowBytes, cut.urlStart, cut.pathStart) & SIGN.secret;
    return { host, site, signs, nameLength: isSpelledOut ? site.name.length : 0 };
  }

  /** Fills in the row's path and resource. Null for a URL that holds a secret or wraps another. */
  read(origin: KnownOrigin, method: string | null, row: PackedRow): Verdict | null {
    const { pathStart, urlEnd } = this.cut;
    const { text } = lineWindow;
    const signs = origin.signs | signsIn(windowBytes, pathStart, urlEnd);
    row.path = text.slice(pathStart, urlEnd);
    if (signs !== 0 || method !== "GET" || !origin.site.isOrdinary || origin.nameLength === 0) {
      return this.#classify(origin, method, signs, row);
    }
    const resourceStart = pathStart - origin.nameLength;
    const isImplied = windowBytes.getUint8(urlEnd - 1) !== SLASH;
    row.ownResource = isImplied ? null : text.slice(resourceStart, urlEnd - 1);
    row.impliedHash = isImplied ? hashAscii(windowBytes, resourceStart, urlEnd) : Number.NaN;
    return PLAIN_READ;
  }

  /** Makes the key of the request, and says whether one like it came lately. */
  #sight(): boolean {
    const { cut } = this;
    const key = this.#key;
    key.clear();
    key.addField(cut.methodStart, UNTIL.blank);
    key.addField(cut.urlStart, UNTIL.blank);
    const isRepeat = this.#sighted[key.hash & (SIGHTINGS - 1)] === key.hash;
    this.#sighted[key.hash & (SIGHTINGS - 1)] = key.hash;
    return isRepeat;
  }

  #classify({ host, site, nameLength }: KnownOrigin, method: string | null, signs: number, row: PackedRow): Verdict | null {
    const { cut } = this;
    const key = this.#key;
    // Queries seldom recur.
    const isRepeat = !(signs & SIGN.parameters) && this.#sight();
    const known = isRepeat ? this.#known.get(key) : undefined;
    if (known) {
      row.ownResource = known.ownResource;
      row.impliedHash = known.impliedHash;
      return known;
    }

    const url = isRepeat ? lineWindow.copyOf(cut.urlStart, cut.urlEnd) : lineWindow.text.slice(cut.urlStart, cut.urlEnd);
    const request = site.classify(method, url, signs);
    if (request.url !== url || request.relayTarget !== null) return null;
    const resourceStart = cut.pathStart - nameLength;
    if (nameLength === 0) row.setResource(host, row.path, request.resource);
    else {
      const isImplied = request.resource === lineWindow.text.slice(resourceStart, cut.urlEnd);
      row.ownResource = isImplied ? null : request.resource;
      row.impliedHash = isImplied ? hashAscii(windowBytes, resourceStart, cut.urlEnd) : Number.NaN;
    }
    if (isRepeat) {
      const { access, reason, blindSpot } = request;
      this.#known.add(key, { access, reason, blindSpot, ownResource: row.ownResource, impliedHash: row.impliedHash });
    }
    return request;
  }
}
