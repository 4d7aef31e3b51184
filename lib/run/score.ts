const GRADES: Record<string, number> = { c: 1, p: 0.5, i: 0, n: 0, yes: 1, no: 0, true: 1, false: 0 };

/** A score as a number, with the values that Inspect gives its grades. Null for anything else, such as a list. */
export function scoreOf(value: unknown): number | null {
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  if (typeof value !== "string" && typeof value !== "boolean") return null;
  const text = String(value).trim().toLowerCase();
  if (Object.hasOwn(GRADES, text)) return GRADES[text] ?? null;
  const [, digits, percent] = /^([+-]?\d*[.,]?\d+(?:e[+-]?\d+)?) ?(%)?$/.exec(text) ?? [];
  // In 1,250 the comma may be a decimal point or may set off thousands.
  if (digits === undefined || /^[+-]?[1-9]\d{0,2},\d{3}$/.test(digits)) return null;
  return scoreOf(Number(digits.replace(",", ".")) / (percent ? 100 : 1));
}
