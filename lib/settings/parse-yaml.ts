import { isNode, LineCounter, parseDocument } from "yaml";
import type * as z from "zod";
import { InputError } from "../errors";

/** Parses and validates YAML. Each fault is reported with the file, the line and the key. */
export function parseYaml<Schema extends z.ZodType>(text: string, schema: Schema, fileName: string): z.output<Schema> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const place = (offset: number) => `${fileName}:${lineCounter.linePos(offset).line}`;

  const [syntaxError] = document.errors;
  if (syntaxError) throw new InputError(`${place(syntaxError.pos[0])}: ${syntaxError.message}`);

  const result = schema.safeParse(document.toJS() ?? {});
  if (result.success) return result.data;

  const offsetOf = (path: PropertyKey[]): number => {
    const node = document.getIn(path, true);
    if (isNode(node) && node.range) return node.range[0];
    return path.length > 0 ? offsetOf(path.slice(0, -1)) : 0;
  };
  const describe = (path: PropertyKey[], message: string) => `${place(offsetOf(path))}: ${keyName(path)}: ${message}`;
  const faults = result.error.issues.flatMap((issue) =>
    issue.code === "unrecognized_keys"
      ? issue.keys.map((key) => describe([...issue.path, key], "unknown key"))
      : [describe(issue.path, issue.message)],
  );
  throw new InputError(faults.join("\n"));
}

function keyName(path: PropertyKey[]): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`));
  return steps.join("").replace(/^\./, "") || "(top level)";
}
