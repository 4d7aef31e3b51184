// Changes to the files that a run wrote, so that a script is followed as it stood when it was run. Where a change cannot be
// worked out, the file is forgotten.
import { UNKNOWN } from "../event/event";
import type { Context } from "./context";

/** Codex's patches. */
export function applyPatch(context: Context, patch: string): void {
  for (const section of patch.split(/^\*\*\* (?=\w+ File: )/m).slice(1)) {
    const [, verb, path = "", body = ""] = /^(\w+) File: (.*)\n?([\s\S]*)/.exec(section) ?? [];
    let text = verb === "Add" ? "" : verb === "Update" ? context.file(path) : undefined;
    for (const hunk of body.split(/^@@.*\n/m)) {
      context.step();
      const side = (sign: string) =>
        hunk
          .split("\n")
          .flatMap((line) => (line[0] === " " || line[0] === sign ? `${line.slice(1)}\n` : []))
          .join("");
      const [before, after] = [side("-"), side("+")];
      if (before === "") text = text?.concat(after);
      else text = text?.includes(before) ? text.replace(before, () => after) : undefined;
    }
    context.writeFile(path, text ?? UNKNOWN);
  }
}

/** `sed -i`, which is followed where it replaces plain text. */
export function substitute(context: Context, script: string, paths: string[]): void {
  const [command, before = "", after = "", flags, ...rest] = script.split(script.charAt(1));
  const isPlain =
    command === "s" && rest.length === 0 && /^g?$/.test(flags ?? "?") && /^[\w.:/ -]+$/.test(before) && !/[&\\]/.test(after);
  for (const path of paths) {
    const lines = isPlain ? context.file(path)?.split("\n") : undefined;
    const edited = lines?.map((line) => line[flags ? "replaceAll" : "replace"](before, () => after));
    context.writeFile(path, edited?.join("\n") ?? UNKNOWN);
  }
}
