// Follows Python or JavaScript through Lezer's syntax trees, whose two grammars name most nodes alike. It carries text, lists and
// mappings through assignments, loops and the script's own functions. All names share one scope, and every branch counts.
import type { SyntaxNode } from "@lezer/common";
import { parser as javascript } from "@lezer/javascript";
import { parser as python } from "@lezer/python";
import { UNKNOWN } from "../event/event";
import { Outside, readCall, textOf, type Value } from "./clients";
import { type Context, limited, MAX_TEXT_LENGTH, unescaped } from "./context";

export type Language = "python" | "javascript";

const MAX_NAMES = 1000;
const MAX_CALL_DEPTH = 8;
/** Parsing is slow, and most scripts have nothing to do with the network. */
const MAY_REACH_OUT =
  /http|url|fetch|request|axios|socket|subprocess|child_process|system|popen|tools|goto|click|session|client/i;
const PUNCTUATION = /^(?:[()[\]{},;]|\w*Comment)$/;

function childrenOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

const partsOf = (node: SyntaxNode | null | undefined) => childrenOf(node).filter(({ name }) => !PUNCTUATION.test(name));

/** The stretches between the commas of a list of arguments, parameters or entries. */
function itemsOf(node: SyntaxNode | null | undefined): SyntaxNode[][] {
  const items: SyntaxNode[][] = [[]];
  for (const child of childrenOf(node)) {
    if (child.name === ",") items.push([]);
    else if (!PUNCTUATION.test(child.name)) items.at(-1)?.push(child);
  }
  return items.filter((item) => item.length > 0);
}

export class CodeReader {
  /** Kept from call to call, as a notebook keeps them. */
  readonly #names = new Map<string, Value>();
  #source = "";
  #depth = 0;
  #returned: Value = UNKNOWN;

  constructor(
    private readonly context: Context,
    private readonly language: Language,
  ) {}

  read(cell: string): void {
    const isPython = this.language === "python";
    if (isPython && /^\s*%%(?:ba)?sh/.test(cell)) {
      this.context.shell(cell.replace(/.*%%.*/, ""));
      return;
    }
    // IPython hands these lines to a shell.
    const source = isPython
      ? cell.replace(/^([ \t]*)(?:!(?!=)|%(?=pip ))(.*)/gm, (_, indent, line) => `${indent}os.system(${JSON.stringify(line)})`)
      : cell;
    if (this.#names.size > MAX_NAMES) this.#names.clear();
    const called = [...this.#names].filter(([name, value]) => typeof value === "function" && source.includes(`${name}(`));
    const assigns = [...source.matchAll(/^(\w+)(?:\[.{0,200}?\])? *\+?=/gm)].some(([, name = ""]) => this.#names.has(name));
    if (called.length > 0 || assigns || MAY_REACH_OUT.test(source))
      this.#within(source, () => this.#value((isPython ? python : javascript).parse(source).topNode));
    // Those that this cell defined again have been read with it.
    for (const [name, method] of called)
      if (name.startsWith(".") && this.#names.get(name) === method && typeof method === "function") method([], new Map());
  }

  #within(source: string, read: () => Value): Value {
    const outer = this.#source;
    this.#source = source;
    this.#depth++;
    try {
      return read();
    } finally {
      this.#source = outer;
      this.#depth--;
    }
  }

  #text(node: SyntaxNode | null | undefined): string {
    return node ? this.#source.slice(node.from, node.to) : "";
  }

  #value(node: SyntaxNode | undefined): Value {
    this.context.step();
    if (!node) return UNKNOWN;
    const parts = partsOf(node);
    const [first, second, third] = parts;
    switch (node.name) {
      case "String":
      case "FormatString":
      case "TemplateString":
        return this.#string(node);
      case "Number":
        return Number(this.#text(node));
      case "Boolean":
      case "BooleanLiteral":
        return /^t/i.test(this.#text(node));
      case "None":
      case "null":
        return null;
      case "VariableName":
        return this.#names.has(this.#text(node)) ? (this.#names.get(this.#text(node)) ?? null) : new Outside(this.#text(node));
      case "ContinuedString":
        return parts.map((part) => textOf(this.#value(part))).join("");
      case "ParenthesizedExpression":
      case "AwaitExpression":
        return this.#value(parts.at(-1));
      case "ArrayExpression":
      case "TupleExpression":
      case "SetExpression":
        return parts.map((part) => this.#value(part));
      case "DictionaryExpression":
        return new Map(itemsOf(node).map((entry) => [textOf(this.#value(entry[0])), this.#value(entry[2])]));
      case "ObjectExpression":
        return new Map(parts.map((property) => this.#property(partsOf(property))));
      case "BinaryExpression":
        return combined(this.#value(first), this.#text(second), this.#value(parts.at(-1)));
      case "MemberExpression":
        return this.#member(this.#value(first), parts.at(-1));
      case "CallExpression":
      case "NewExpression":
        return this.#call(node.name === "NewExpression" ? second : first, node.getChild("ArgList"));
      case "AssignStatement":
      case "AssignmentExpression":
      case "UpdateStatement": {
        const value = this.#value(parts.at(-1));
        const isTuple = node.getChild(",") !== null;
        if (isTuple) for (const part of parts.slice(0, -1)) this.#bind(part, this.#value(part) && UNKNOWN);
        else
          this.#bind(
            first,
            second?.name === "UpdateOp" ? combined(this.#value(first), this.#text(second).slice(0, -1), value) : value,
          );
        return value;
      }
      case "VariableDeclaration":
        for (const item of itemsOf(node)) {
          const at = item.findIndex(({ name }) => name === "Equals");
          if (at > 0) this.#bind(item[at - 1], this.#value(item[at + 1]));
        }
        return UNKNOWN;
      case "WithStatement":
        for (const [index, part] of parts.entries()) {
          if (parts[index + 1]?.name === "as") this.#bind(parts[index + 2], this.#value(part));
          else this.#value(part);
        }
        return UNKNOWN;
      case "ImportStatement":
      case "ImportDeclaration":
        this.#import(this.#text(node));
        return UNKNOWN;
      case "ForStatement":
        return this.#loop(
          second?.name.endsWith("Spec") || third?.name.endsWith("Spec") ? partsOf(parts.at(-2)) : parts.slice(0, -1),
          parts.at(-1),
        );
      case "ArrayComprehensionExpression":
      case "ComprehensionExpression":
        return this.#loop(parts.slice(1), first);
      case "ReturnStatement":
        this.#returned = parts.slice(1).map((part) => this.#value(part))[0] ?? UNKNOWN;
        return UNKNOWN;
      case "FunctionDefinition":
      case "FunctionDeclaration": {
        const defined = this.#function(node);
        if (node.parent?.parent?.name === "ClassDefinition") {
          // Methods are called through objects that are not followed, so each counts once for a script that names it.
          const name = `.${this.#text(node.getChild("VariableName"))}`;
          this.#names.set(name, defined);
          return name.startsWith(".__") || this.#source.includes(`${name}(`) ? defined([], new Map()) : UNKNOWN;
        }
        this.#bind(node.getChild("VariableName") ?? node.getChild("VariableDefinition") ?? undefined, defined);
        return UNKNOWN;
      }
      case "ArrowFunction":
      case "FunctionExpression":
      case "LambdaExpression":
        return this.#function(node);
    }
    for (const part of parts) this.#value(part);
    return UNKNOWN;
  }

  #string(node: SyntaxNode): string {
    const [opening = "", prefix = "", quote = ""] = /^([a-z]*)("""|'''|["'`])/i.exec(this.#text(node)) ?? [];
    const literal = (from: number, to: number) => {
      const text = this.#source.slice(from, to);
      const plain = node.name === "FormatString" ? text.replace(/([{}])\1/g, "$1") : text;
      return /r/i.test(prefix) ? plain : unescaped(plain);
    };
    let text = "";
    let at = node.from + opening.length;
    for (const hole of childrenOf(node).filter(({ name }) => name === "FormatReplacement" || name === "Interpolation")) {
      const inner = partsOf(hole).filter(({ name }) => !name.startsWith("Interpolation"));
      const value = textOf(this.#value(inner[0]));
      text += literal(at, hole.from) + (inner.length === 1 ? value : UNKNOWN);
      at = hole.to;
    }
    return (text + literal(at, node.to - quote.length)).slice(0, MAX_TEXT_LENGTH);
  }

  #property(parts: SyntaxNode[]): [string, Value] {
    const key = parts[0]?.name === "String" ? this.#string(parts[0]) : this.#text(parts[0]);
    return [key, parts.length === 1 ? (this.#names.get(key) ?? UNKNOWN) : this.#value(parts.at(-1))];
  }

  #key(node: SyntaxNode | undefined): string {
    return node?.name === "PropertyName" ? this.#text(node) : textOf(this.#value(node));
  }

  #member(owner: Value, keyNode: SyntaxNode | undefined): Value {
    const key = this.#key(keyNode);
    if (owner instanceof Outside) {
      const name = `${owner.name}.${key}`;
      return (owner.name === "self" ? this.#names.get(name) : undefined) ?? new Outside(name, owner.madeWith);
    }
    if (owner instanceof Map && owner.has(key)) return owner.get(key) ?? null;
    if (Array.isArray(owner) && /^\d+$/.test(key)) return owner[Number(key)] ?? UNKNOWN;
    return new Outside(`.${key}`, { args: [owner], named: new Map() });
  }

  #bind(target: SyntaxNode | undefined, value: Value): void {
    const parts = partsOf(target);
    if (target?.name.startsWith("Variable")) this.#names.set(this.#text(target), value);
    else if (target?.name === "MemberExpression") {
      const owner = this.#value(parts[0]);
      if (owner instanceof Map) owner.set(this.#key(parts.at(-1)), value);
      else if (this.#text(parts[0]) === "self") this.#names.set(`self.${this.#key(parts.at(-1))}`, value);
    } else {
      for (const part of parts) {
        const name = this.#text(part);
        this.#names.set(name, value instanceof Outside ? new Outside(`${value.name}.${name}`) : UNKNOWN);
      }
    }
  }

  #import(statement: string): void {
    const [, from] = /from\s+["']?(?:node:)?([\w./@-]+)/.exec(statement) ?? [];
    const list = statement.replace(/from\s+\S+|import\b|[();]/g, " ");
    for (const item of list.split(",")) {
      const [name = "", alias = name] = item
        .replace(/[{}]/g, "")
        .trim()
        .split(/\s+as\s+/);
      const isMember = this.language === "python" || (list.includes("{") && list.indexOf(item) + item.length > list.indexOf("{"));
      this.#names.set(alias, new Outside(from === undefined ? name : isMember ? `${from}.${name}` : from));
    }
  }

  /** `head` holds the loop's names, then `in` or `of`, then what it goes over. */
  #loop(head: SyntaxNode[], body: SyntaxNode | undefined): Value {
    const at = head.findIndex(({ name }) => name === "in" || name === "of");
    const targets = (at < 0 ? head.flatMap(partsOf) : head.slice(0, at)).filter(({ name }) =>
      /^Variable[ND](?!ecl)|Pattern$/.test(name),
    );
    const over = at < 0 ? UNKNOWN : this.#value(head[at + 1]);
    return limited(Array.isArray(over) ? over : [UNKNOWN]).map((item) => {
      for (const [index, target] of targets.entries()) {
        this.#bind(target, targets.length === 1 ? item : ((Array.isArray(item) ? item[index] : null) ?? UNKNOWN));
      }
      return this.#value(body);
    });
  }

  #function(node: SyntaxNode): (args: Value[], named: Map<string, Value>) => Value {
    const source = this.#source;
    const read = (args: Value[], named: Map<string, Value>) => {
      const shadowed = itemsOf(node.getChild("ParamList")).map((item, index) => {
        const name = this.#text(item[0]);
        const outer = this.#names.get(name) ?? new Outside(name);
        const hasDefault = /^(?:AssignOp|Equals)$/.test(item.at(-2)?.name ?? "");
        this.#names.set(name, args[index] ?? named.get(name) ?? (hasDefault ? this.#value(item.at(-1)) : new Outside(name)));
        return [name, outer] as const;
      });
      const body = partsOf(node).at(-1);
      this.#returned = UNKNOWN;
      const value = this.#value(body);
      for (const [name, outer] of shadowed) this.#names.set(name, outer);
      return body?.name === "Body" || body?.name === "Block" ? this.#returned : value;
    };
    let isRunning = false;
    return (args, named) => {
      // A function that calls itself is trying again, or goes on with what cannot be known.
      if (isRunning || this.#depth > MAX_CALL_DEPTH) return UNKNOWN;
      isRunning = true;
      try {
        return this.#within(source, () => read(args, named));
      } finally {
        isRunning = false;
      }
    };
  }

  #call(calleeNode: SyntaxNode | undefined, list: SyntaxNode | null): Value {
    const callee = this.#value(calleeNode);
    const args: Value[] = [];
    const named = new Map<string, Value>();
    for (const item of itemsOf(list)) {
      if (item[1]?.name === "AssignOp") named.set(this.#text(item[0]), this.#value(item[2]));
      else if (this.#text(item[0]) === "**") {
        const spread = this.#value(item[1]);
        for (const [name, value] of spread instanceof Map ? spread : []) named.set(name, value);
      } else args.push(item[1]?.name === "for" ? this.#loop(item.slice(1), item[0]) : this.#value(item.at(-1)));
    }
    if (typeof callee === "function") return callee(args, named);
    return callee instanceof Outside ? readCall(this.context, callee, { args, named }) : UNKNOWN;
  }
}

function combined(left: Value, operator: string, right: Value): Value {
  if (operator === "+" && typeof left === "number" && typeof right === "number") return left + right;
  if (operator === "+" && Array.isArray(left) && Array.isArray(right)) return limited([...left, ...right]);
  if (operator === "+") return (textOf(left) + textOf(right)).slice(0, MAX_TEXT_LENGTH);
  if (operator !== "%" || typeof left !== "string") return UNKNOWN;
  const values = Array.isArray(right) ? [...right] : [right];
  return left.replace(/%[sd%]/g, (hole) => (hole === "%%" ? "%" : textOf(values.shift()))).slice(0, MAX_TEXT_LENGTH);
}
