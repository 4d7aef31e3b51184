import * as z from "zod";
import { glob, literal } from "./portable-regex";

/** Longer names are matched by their start, because Squid refuses very long tokens. */
const MAX_NAME_LENGTH = 100;

export const userPatternSchema = z
  .string()
  .regex(/^\S{1,60}$/, "expected a pattern of up to 60 characters without spaces, such as browse-*")
  .refine((pattern) => pattern.split("*").length <= 4, "at most three * are allowed");

/** A regular expression for proxy user names. A `*` in the pattern is a wildcard; one in `name` is not. */
export function userRegex(pattern: string, name: string): string {
  const nameRegex = literal(name.slice(0, MAX_NAME_LENGTH)) + (name.length > MAX_NAME_LENGTH ? ".*" : "");
  const parts = pattern.split(/\{(?:eval|run)\}/).map((part) => glob(part, ".*"));
  // Without the group, Squid warns of a pattern that starts with a wildcard.
  return `^(${parts.join(nameRegex)})$`;
}
