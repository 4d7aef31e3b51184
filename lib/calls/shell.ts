// Follows a shell script through unbash's syntax tree. Every branch counts, since the text does not say which one ran.
import {
  type Assignment,
  type Command,
  forEachChild,
  parse,
  type Redirection,
  type SyntaxNode,
  type Word,
  type WordPart,
} from "unbash";
import { UNKNOWN } from "../event/event";
import { type Context, limited, MAX_TEXT_LENGTH, numbersFrom, unescaped } from "./context";
import { parseOptions } from "./options";
import { enterFolder, expandedBraces, readProgram } from "./programs";

/** Where an unquoted expansion splits a word. */
const BREAK = "\0";
const MAX_NAMES = 1000;

/** Programs that run their arguments, each with its options that take a value, and how many words of its own follow those. */
const WRAPPERS = new Map<string, [valued: string, own?: number]>([
  ["sudo", ["-u -g -C -D -p --user"]],
  ["env", ["-u -C"]],
  ["timeout", ["-s -k --signal --kill-after", 1]],
  ["nice", ["-n"]],
  ["watch", ["-n --interval"]],
  ["stdbuf", ["-i -o -e"]],
  ["proxychains4", ["-f"]],
  ...["nohup", "time", "exec", "setsid", "busybox", "torsocks", "proxychains"].map((name): [string, [string]] => [name, [""]]),
]);

export class ShellReader {
  /** An array has several values. */
  readonly variables = new Map<string, string[]>();
  readonly #functions = new Map<string, SyntaxNode>();
  #args: string[] = [];

  constructor(private readonly context: Context) {}

  read(script: string, args = this.#args): string {
    if (this.variables.size > MAX_NAMES) this.variables.clear();
    if (this.#functions.size > MAX_NAMES) this.#functions.clear();
    return this.#withArgs(args, parse(script.replaceAll("\r\n", "\n")), UNKNOWN);
  }

  #withArgs(args: string[], node: SyntaxNode, stdin: string): string {
    const outer = this.#args;
    this.#args = args;
    try {
      return this.#walk(node, stdin);
    } finally {
      this.#args = outer;
    }
  }

  /** Gives what the node prints, as far as that is known. */
  #walk(node: SyntaxNode, stdin: string): string {
    this.context.step();
    switch (node.type) {
      case "Command":
        return this.#simpleCommand(node, stdin);
      case "Pipeline":
        return node.commands.reduce((piped, command) => this.#walk(command, piped), stdin);
      case "Redirected":
        return this.#redirected(node.redirects, stdin, (input) => this.#walk(node.command, input));
      case "Function":
        this.#functions.set(node.name.value, node.body);
        return "";
      case "For":
        for (const value of limited(node.wordlist?.flatMap((word) => this.#fields(word)) ?? [UNKNOWN])) {
          this.variables.set(node.name.value, [value]);
          this.#walk(node.body, stdin);
        }
        return UNKNOWN;
      case "While":
        // `while read` takes a line of its input on each turn.
        for (const line of limited(stdin.trim().split("\n"))) for (const part of [node.clause, node.body]) this.#walk(part, line);
        return UNKNOWN;
    }
    let printed = "";
    forEachChild(node, (child) => {
      printed = (printed + this.#walk(child, stdin)).slice(0, MAX_TEXT_LENGTH + 1);
    });
    return printed;
  }

  #simpleCommand(command: Command, stdin: string): string {
    const words = [command.name ?? [], command.args].flat().flatMap((word) => {
      if (word.type === "Word") return this.#fields(word);
      this.#assign(word);
      return [];
    });
    for (const prefix of command.prefix) if (prefix.type === "Assignment") this.#assign(prefix);
    return this.#redirected(command.redirects, stdin, (input) => this.command(words, input));
  }

  #assign({ name, value, append }: Assignment): void {
    const before = append ? (this.variables.get(name) ?? [UNKNOWN]) : [];
    if (value.type === "Word") this.variables.set(name, [(before.join(" ") + this.#text(value)).slice(0, MAX_TEXT_LENGTH)]);
    else this.variables.set(name, limited([...before, ...value.elements.flatMap((word) => this.#fields(word))]));
  }

  #redirected(redirects: readonly Redirection[], stdin: string, run: (stdin: string) => string): string {
    let input = stdin;
    const outputs: [path: string, appends: boolean][] = [];
    for (const redirect of redirects) {
      if (redirect.type === "HereDoc") {
        input = redirect.body.parts ? this.#join(redirect.body.parts, true) : redirect.body.text;
        continue;
      }
      const target = redirect.target ? this.#text(redirect.target) : UNKNOWN;
      const [, host, port] = /^\/dev\/(?:tcp|udp)\/([^/]+)\/([^/]+)$/.exec(target) ?? [];
      if (host) this.context.request(null, `tcp://${host}:${port}`);
      else if (redirect.operator === "<<<") input = target;
      else if (redirect.operator === "<") input = this.context.file(target) ?? UNKNOWN;
      else if (!redirect.descriptor && /^>[>|]?$/.test(redirect.operator)) outputs.push([target, redirect.operator === ">>"]);
    }
    const printed = run(input);
    for (const [path, appends] of outputs)
      this.context.writeFile(path, (appends ? (this.context.file(path) ?? "") : "") + printed);
    return outputs.length > 0 ? "" : printed;
  }

  /** A word as one text, as in an assignment. */
  #text(word: Word): string {
    return (word.parts ? this.#join(word.parts, true) : word.value).replaceAll(BREAK, " ");
  }

  /** A word as the arguments that it becomes. */
  #fields(word: Word): string[] {
    if (!word.parts) return [word.value];
    const text = this.#join(word.parts, false);
    const texts = word.parts.some(({ type }) => type === "BraceExpansion") ? expandedBraces(text) : [text];
    const isQuoted = word.parts.some(({ type }) => type.endsWith("Quoted"));
    return limited(texts.flatMap((each) => each.split(BREAK)).filter((field) => field !== "" || isQuoted));
  }

  #join(parts: readonly WordPart[], isQuoted: boolean): string {
    this.context.step();
    const texts = parts.map((part) => {
      if (part.type === "DoubleQuoted" || part.type === "LocaleString") return this.#join(part.parts, true);
      if ("value" in part) return part.value;
      if (part.type === "BraceExpansion") return part.parts ? this.#join(part.parts, true) : part.text;
      const text = this.#expand(part);
      return isQuoted ? text : text.replace(/\s+/g, BREAK);
    });
    return texts.join("").slice(0, MAX_TEXT_LENGTH + 1);
  }

  #expand(part: WordPart): string {
    if (part.type === "SimpleExpansion") return this.#values(part.text.slice(1))?.join(BREAK) ?? UNKNOWN;
    if (part.type === "CommandExpansion" && part.script) return this.#walk(part.script, UNKNOWN).replace(/\n+$/, "");
    if (part.type === "ParameterExpansion" && !part.prefix) {
      const { operation, index } = part;
      const all = this.#values(part.parameter);
      const value = index && !/^[@*]$/.test(index.value) ? all?.[Number(this.#text(index))] : all?.join(BREAK);
      if (!operation) return value ?? UNKNOWN;
      if (operation.type === "Default" && /[-=]/.test(operation.operator)) return value ?? this.#text(operation.operand);
    }
    this.#walk(part, UNKNOWN);
    return UNKNOWN;
  }

  #values(name: string): string[] | undefined {
    if (name === "@" || name === "*") return this.#args;
    return /^\d+$/.test(name) ? [this.#args[Number(name) - 1] ?? UNKNOWN] : this.variables.get(name);
  }

  /** Follows one command whose words are expanded, and gives what it prints. */
  command([path, ...args]: string[], stdin: string): string {
    const { context } = this;
    context.step();
    if (path === undefined) return "";
    const name = path.slice(path.lastIndexOf("/") + 1);
    const defined = this.#functions.get(path);
    if (defined) return this.#withArgs(args, defined, stdin);
    const wrapper = WRAPPERS.get(name);
    if (wrapper) {
      const rest = parseOptions(args, wrapper[0], true).words.slice(wrapper[1] ?? 0);
      while (/^\w+=/.test(rest[0] ?? "")) context.setVariable(...((rest.shift() ?? "").split(/=(.*)/s, 2) as [string, string]));
      return this.command(rest, stdin);
    }
    switch (name) {
      case "echo": {
        const flags = /^-[neE]+$/.test(args[0] ?? "") ? (args.shift() ?? "") : "";
        return (flags.includes("e") ? unescaped : String)(args.join(" ")) + (flags.includes("n") ? "" : "\n");
      }
      case "printf":
        return printed(args.slice(args[0] === "--" ? 1 : 0));
      case "cat":
        return args.length === 0 ? stdin : args.map((file) => (file === "-" ? stdin : (context.file(file) ?? UNKNOWN))).join("");
      case "tee":
        for (const file of args) context.writeFile(file, (args.includes("-a") ? (context.file(file) ?? "") : "") + stdin);
        return stdin;
      case "seq": {
        const [first = 1, second = 1, third] = args.length === 1 ? [1, Number(args[0])] : args.map(Number);
        return numbersFrom(first, third ?? second, third === undefined ? 1 : second).join("\n");
      }
      case "read": {
        const names = args.filter((arg) => !arg.startsWith("-"));
        for (const variable of names) context.setVariable(variable, names.length === 1 ? stdin.trim() : UNKNOWN);
        return "";
      }
      case "cd":
        enterFolder(context, args.at(-1) ?? "");
        return "";
      case "unset":
        for (const variable of args) this.variables.delete(variable);
        return "";
      case "command": {
        // This is how a function of the same name calls the program. With `-v` it only looks for one.
        if (!args[0]?.startsWith("-")) readProgram(context, args[0] ?? "", args.slice(1), stdin);
        return UNKNOWN;
      }
      case "eval":
        return this.read(args.join(" "));
      case "xargs":
        return this.#xargs(args, stdin);
    }
    const script = path.includes("/") ? context.file(path) : undefined;
    if (script === undefined) readProgram(context, name, args, stdin);
    else readProgram(context, /^#!.*(python|node)/.exec(script)?.[1] ?? "sh", [path, ...args], stdin);
    return UNKNOWN;
  }

  #xargs(args: string[], stdin: string): string {
    const { options, words } = parseOptions(args, "-I -n -P -L -d -a -s", true);
    const mark = options.find(([name]) => name === "-I")?.[1];
    for (const item of limited(stdin.trim().split(mark ? "\n" : /\s+/))) {
      this.command(mark ? words.map((word) => word.split(mark).join(item)) : [...words, item], UNKNOWN);
    }
    return UNKNOWN;
  }
}

/** What `printf` prints. It uses its format again while there are arguments. */
function printed([format = "", ...args]: string[]): string {
  const pieces = unescaped(format).split(/%[sdb]/);
  let text = "";
  do text += pieces.reduce((line, piece) => line + (args.shift() ?? "") + piece);
  while (args.length > 0 && pieces.length > 1);
  return text.replaceAll("%%", "%");
}
