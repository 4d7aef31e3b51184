import { type LineCutter, MAX_CUT_LINE_BYTES, UNTIL } from "../line-cutter";
import { endOfField, lineWindow, windowBytes } from "../line-window";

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

function byteAt(position: number): number {
  return windowBytes.getUint8(position);
}

function numberIn(start: number, end: number): number {
  if (end === start || end - start > MAX_DIGITS) return NO_NUMBER;
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = byteAt(at) - ZERO;
    if (digit < 0 || digit > 9) return NO_NUMBER;
    value = (Math.imul(value, 10) + digit) | 0;
  }
  return value;
}

/** The number that a word of four digits spells. */
function fourDigits(word: number): number {
  const digits = word ^ 0x30303030;
  if ((digits | (digits + 0x06060606)) & 0xf0f0f0f0) return NO_NUMBER;
  const pairs = Math.imul(digits, 10) + (digits >> 8);
  return (pairs & 0xff) * 100 + ((pairs >> 16) & 0xff);
}

function loggedMsAt(start: number): number {
  if (byteAt(start + 10) !== DOT || byteAt(start + TIME_LENGTH) !== SPACE) return NO_NUMBER;
  const high = fourDigits(windowBytes.getInt32(start, true));
  const middle = fourDigits(windowBytes.getInt32(start + 4, true));
  const low = fourDigits(windowBytes.getInt32(start + 6, true));
  const milliseconds = fourDigits(windowBytes.getInt32(start + 10, true) ^ DOT ^ ZERO);
  return (high | middle | low | milliseconds) < 0 ? NO_NUMBER : high * 1e9 + (middle * 1e5 + (low % 100) * 1000 + milliseconds);
}

/** Cuts a line of ten fields in printable ASCII, each after one blank, apart from the padded duration. */
export const cutNativeLine: LineCutter = (start, cut) => {
  const loggedMs = loggedMsAt(start);
  if (loggedMs < 0) return false;
  const { sender, endpoint, result } = cut;
  sender.clear();
  endpoint.clear();
  result.clear();

  let durationStart = start + TIME_LENGTH + 1;
  while (byteAt(durationStart) === SPACE) durationStart++;
  const durationEnd = endOfField(durationStart);
  if (byteAt(durationEnd) !== SPACE) return false;
  const clientEnd = sender.addField(durationEnd + 1, UNTIL.blank);
  if (byteAt(clientEnd) !== SPACE) return false;
  const statusEnd = result.addField(clientEnd + 1, UNTIL.blank);
  if (byteAt(statusEnd) !== SPACE) return false;
  const sizeEnd = endOfField(statusEnd + 1);
  if (byteAt(sizeEnd) !== SPACE) return false;
  const methodEnd = result.addField(sizeEnd + 1, UNTIL.blank);
  if (byteAt(methodEnd) !== SPACE) return false;

  const urlStart = methodEnd + 1;
  const firstSlash = endpoint.addField(urlStart, UNTIL.slash);
  const isUrl = byteAt(firstSlash) === SLASH;
  if (isUrl && byteAt(firstSlash + 1) !== SLASH) return false;
  const pathStart = isUrl ? endpoint.addField(firstSlash + 2, UNTIL.slash) : firstSlash;
  const urlEnd = endOfField(pathStart);
  if (byteAt(urlEnd) !== SPACE || (isUrl && pathStart === urlEnd)) return false;
  // Squid's own pages are told by their path.
  if (urlEnd > pathStart + 6 && byteAt(pathStart + 6) === HYPHEN && lineWindow.text.startsWith("/squid-internal-", pathStart))
    return false;

  const userEnd = sender.addField(urlEnd + 1, UNTIL.blank);
  if (byteAt(userEnd) !== SPACE) return false;
  result.addField(userEnd + 1, UNTIL.slash);
  const nextHopEnd = endpoint.addField(userEnd + 1, UNTIL.blank);
  if (byteAt(nextHopEnd) !== SPACE) return false;
  const end = endOfField(nextHopEnd + 1);
  const newline = byteAt(end) === RETURN ? end + 1 : end;
  if (byteAt(newline) !== NEWLINE || end === nextHopEnd + 1 || end - start > MAX_CUT_LINE_BYTES) return false;

  const durationMs = numberIn(durationStart, durationEnd);
  const size = numberIn(statusEnd + 1, sizeEnd);
  if ((durationMs | size) < 0 || durationMs > loggedMs) return false;

  // A tunnel's status means something else where it carried no data.
  result.addVariant((isUrl ? 2 : 0) + (size === 0 ? 1 : 0));
  cut.timeMs = loggedMs - durationMs;
  cut.durationMs = durationMs;
  cut.bytesReceived = size;
  cut.methodStart = sizeEnd + 1;
  cut.urlStart = urlStart;
  cut.pathStart = pathStart;
  cut.urlEnd = urlEnd;
  cut.end = end;
  cut.next = newline + 1;
  return true;
};
