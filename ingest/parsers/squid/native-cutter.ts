import { type LineCutter, MAX_CUT_LINE_BYTES } from "../line-cutter";

const SPACE = 0x20;
const NEWLINE = 0x0a;
const RETURN = 0x0d;
const SLASH = 0x2f;
const DOT = 0x2e;
const HYPHEN = 0x2d;
const ZERO = 0x30;
/** As in `1700000000.000`. */
const TIME_LENGTH = 14;
const MAX_DIGITS = 9;
const NO_NUMBER = -1;

/** Of four bytes, marks those that are no printable ASCII by their top bit. Only the first mark can be trusted. */
function unprintables(word: number): number {
  return ((word - 0x21212121) | word) & 0x80808080;
}

function firstMarked(marks: number): number {
  return (31 - Math.clz32(marks & -marks)) >> 3;
}

function endOfField(view: DataView, start: number): number {
  for (let at = start; ; at += 4) {
    const marks = unprintables(view.getInt32(at, true));
    if (marks !== 0) return at + firstMarked(marks);
  }
}

function slashOrEnd(view: DataView, start: number): number {
  for (let at = start; ; at += 4) {
    const word = view.getInt32(at, true);
    const unlike = word ^ 0x2f2f2f2f;
    const marks = unprintables(word) | ((unlike - 0x01010101) & ~unlike & 0x80808080);
    if (marks !== 0) return at + firstMarked(marks);
  }
}

function numberIn(view: DataView, start: number, end: number): number {
  if (end === start || end - start > MAX_DIGITS) return NO_NUMBER;
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = view.getUint8(at) - ZERO;
    if (digit < 0 || digit > 9) return NO_NUMBER;
    value = (Math.imul(value, 10) + digit) | 0;
  }
  return value;
}

/** Cuts a line of ten fields in printable ASCII, each after one blank, apart from the padded duration. */
export const cutNativeLine: LineCutter = ({ view, text }, start, cut) => {
  if (endOfField(view, start) !== start + TIME_LENGTH || view.getUint8(start + 10) !== DOT) return false;
  let durationStart = start + TIME_LENGTH;
  while (view.getUint8(durationStart) === SPACE) durationStart++;
  const durationEnd = endOfField(view, durationStart);
  if (view.getUint8(durationEnd) !== SPACE) return false;
  const clientEnd = endOfField(view, durationEnd + 1);
  if (view.getUint8(clientEnd) !== SPACE) return false;
  const statusEnd = endOfField(view, clientEnd + 1);
  if (view.getUint8(statusEnd) !== SPACE) return false;
  const sizeEnd = endOfField(view, statusEnd + 1);
  if (view.getUint8(sizeEnd) !== SPACE) return false;
  const methodEnd = endOfField(view, sizeEnd + 1);
  if (view.getUint8(methodEnd) !== SPACE) return false;

  const urlStart = methodEnd + 1;
  const firstSlash = slashOrEnd(view, urlStart);
  const isUrl = view.getUint8(firstSlash) === SLASH;
  if (isUrl && view.getUint8(firstSlash + 1) !== SLASH) return false;
  const pathStart = isUrl ? slashOrEnd(view, firstSlash + 2) : firstSlash;
  const urlEnd = endOfField(view, pathStart);
  if (view.getUint8(urlEnd) !== SPACE || (isUrl && pathStart === urlEnd)) return false;
  // Squid's own pages are told by their path.
  if (urlEnd > pathStart + 6 && view.getUint8(pathStart + 6) === HYPHEN && text.startsWith("/squid-internal-", pathStart))
    return false;

  const userEnd = endOfField(view, urlEnd + 1);
  if (view.getUint8(userEnd) !== SPACE) return false;
  const hierarchyEnd = slashOrEnd(view, userEnd + 1);
  const nextHopEnd = endOfField(view, hierarchyEnd);
  if (view.getUint8(nextHopEnd) !== SPACE) return false;
  const end = endOfField(view, nextHopEnd + 1);
  const newline = view.getUint8(end) === RETURN ? end + 1 : end;
  if (view.getUint8(newline) !== NEWLINE || end === nextHopEnd + 1 || end - start > MAX_CUT_LINE_BYTES) return false;

  const durationMs = numberIn(view, durationStart, durationEnd);
  const size = numberIn(view, statusEnd + 1, sizeEnd);
  // In two halves, since ten digits are more than a small integer holds.
  const highSeconds = numberIn(view, start, start + 5);
  const lowSeconds = numberIn(view, start + 5, start + 10);
  const milliseconds = numberIn(view, start + 11, start + TIME_LENGTH);
  const timeMs = highSeconds * 1e8 + lowSeconds * 1000 + milliseconds - durationMs;
  if ((durationMs | size | highSeconds | lowSeconds | milliseconds) < 0 || timeMs < 0) return false;

  cut.timeMs = timeMs;
  cut.durationMs = durationMs;
  cut.bytesReceived = size;
  cut.methodStart = sizeEnd + 1;
  cut.methodEnd = methodEnd;
  cut.urlStart = urlStart;
  cut.pathStart = pathStart;
  cut.urlEnd = urlEnd;
  cut.end = end;
  cut.next = newline + 1;
  const { sender, endpoint, result } = cut;
  sender.start(0);
  sender.add(view, durationEnd + 1, clientEnd);
  sender.add(view, urlEnd + 1, userEnd);
  endpoint.start(0);
  endpoint.add(view, urlStart, pathStart);
  endpoint.add(view, userEnd + 1, nextHopEnd);
  // A tunnel's status means something else where it carried no data.
  result.start((isUrl ? 2 : 0) + (size === 0 ? 1 : 0));
  result.add(view, clientEnd + 1, statusEnd);
  result.add(view, sizeEnd + 1, methodEnd);
  result.add(view, userEnd + 1, hierarchyEnd);
  return true;
};
