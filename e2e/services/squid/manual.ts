import { readFileSync } from "node:fs";

/** The fenced blocks of a page, as a reader would copy them. */
export function blocksOf(page: string): { language: string; text: string }[] {
  const blocks = readFileSync(page, "utf8").matchAll(/^```(\w*)\n(.*?)\n```$/gms);
  return [...blocks].map(([, language = "", text = ""]) => ({ language, text }));
}

/** The one block of a page that holds `words`. */
export function blockWith(page: string, words: string): string {
  const [block, ...others] = blocksOf(page).filter(({ text }) => text.includes(words));
  if (!block || others.length > 0) throw new Error(`${page} should have one block with "${words}"`);
  return block.text;
}
