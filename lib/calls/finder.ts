// Works out which requests a tool call made, from the call's text alone. Nothing is run: commands and scripts are parsed, and
// only literal text is carried from where it is written to where it is used. Whatever cannot be known so becomes `UNKNOWN`.
//
//   tools.ts → shell.ts → programs.ts (curl, wget, git, installers) → services.ts (gh, aws)
//        └───────┴──────→ code.ts → clients.ts (Python's and JavaScript's)
//
// Each may hand on to any other, as a script does that starts a shell. They do so through the `RequestFinder`.
import { UNKNOWN } from "../event/event";
import { CodeReader, type Language } from "./code";
import { type Context, type FoundRequest, MAX_TEXT_LENGTH } from "./context";
import { ShellReader } from "./shell";
import { readTool } from "./tools";

const MAX_REQUESTS = 1000;
const MAX_STEPS = 100_000;
const MAX_FILES = 64;
const NETWORK_SCHEME = /^(?:https?|ftps?|sftp|scp|wss?|ssh|git|tcp):\/\//i;
const OTHER_SCHEME = /^(?:[a-z][\w+.-]*:\/\/|(?:about|data|file|javascript|blob|mailto):)/i;

/** Reads the calls of one run in order, since later ones use the variables, files and remotes of earlier ones. */
export class RequestFinder implements Context {
  readonly remotes = new Map<string, string>();
  readonly #files = new Map<string, string>();
  readonly #shell = new ShellReader(this);
  readonly #code = { python: new CodeReader(this, "python"), javascript: new CodeReader(this, "javascript") };
  #found: FoundRequest[] = [];
  #steps = 0;

  find(tool: string, input: unknown): FoundRequest[] {
    this.#found = [];
    this.#steps = 0;
    try {
      this.tool(tool, input);
    } catch {
      // A call that is too long, too deeply nested or too odd to follow may have gone anywhere, and must not cost the others.
      this.#found.push({ method: null, url: null });
    }
    return this.#found;
  }

  step(): void {
    if (++this.#steps > MAX_STEPS || this.#found.length >= MAX_REQUESTS) throw new RangeError("too long to follow");
  }

  request(method: string | null, address: string, body?: string): void {
    this.step();
    const text = address.trim().replace(/^view-source:/, "");
    if (OTHER_SCHEME.test(text) && !NETWORK_SCHEME.test(text)) return;
    const absolute = NETWORK_SCHEME.test(text) ? text : `http://${text}`;
    const url = !/^[/.]/.test(text) && URL.canParse(absolute) ? new URL(absolute) : null;
    if (url) url.hash = "";
    this.#found.push({
      method: method !== null && /^[a-z-]+$/i.test(method) ? method.toUpperCase() : null,
      url: url?.hostname && !/[(){}$]/.test(url.hostname) ? url.href.slice(0, MAX_TEXT_LENGTH) : null,
      ...(body && body !== UNKNOWN && { body }),
    });
  }

  tool(name: string, input: unknown): void {
    readTool(this, name, input);
  }

  shell(script: string, args?: string[]): void {
    this.#shell.read(script, args);
  }

  command(words: string[]): void {
    this.#shell.command(words, UNKNOWN);
  }

  setVariable(name: string, value: string): void {
    this.#shell.variables.set(name, [value]);
  }

  code(language: Language, source: string): void {
    this.#code[language].read(source);
  }

  /** Files go by their last name, since the working folder is seldom known. */
  file(path: string): string | undefined {
    return this.#files.get(path.slice(path.lastIndexOf("/") + 1));
  }

  writeFile(path: string, text: string): void {
    const name = path.slice(path.lastIndexOf("/") + 1);
    this.#files.delete(name);
    if (text !== UNKNOWN && text.length <= MAX_TEXT_LENGTH && !path.startsWith("/dev/")) this.#files.set(name, text);
    if (this.#files.size > MAX_FILES) this.#files.delete(this.#files.keys().next().value ?? "");
  }
}
