import type { Context } from "./context";

export type Program = (context: Context, args: string[], stdin: string) => void;

/** Splits arguments as getopt does. `valued` lists the options that take a value. With `stopsAtWord`, the first word ends them. */
export function parseOptions(args: readonly string[], valued: string, stopsAtWord = false) {
  const takesValue = new Set(valued.split(/\s+/));
  const options: [name: string, value: string][] = [];
  const words: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    const isWord = !/^-./.test(arg);
    if (arg === "--" || (isWord && stopsAtWord)) {
      words.push(...args.slice(isWord ? index : index + 1));
      break;
    }
    if (isWord) words.push(arg);
    else if (arg.startsWith("--")) {
      const [name = "", value] = arg.split(/=(.*)/s, 2);
      options.push([name, value ?? (takesValue.has(name) ? (args[++index] ?? "") : "")]);
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name = `-${arg[at]}`;
        options.push([name, takesValue.has(name) ? arg.slice(at + 1) || (args[++index] ?? "") : ""]);
        if (takesValue.has(name)) break;
      }
    }
  }
  /** The values of all options with one of these names. */
  const all = (...names: string[]) => options.filter(([name]) => names.includes(name)).map(([, value]) => value);
  return { options, words, all, has: (...names: string[]) => all(...names).length > 0 };
}
