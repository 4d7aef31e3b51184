import { UNKNOWN } from "../event/event";
import { type Context, encoded, withQuery } from "./context";
import { applyPatch } from "./file-edits";

type Input = Record<string, unknown>;

// Harnesses name the same few tools differently, so names are compared in lower case, without punctuation or an MCP server's prefix.
const SHELL =
  /^(?:(?:execute|run|exec|local)?(?:bash|shell|terminal|command|cmd)(?:command|cmd|session|codeexecution)?|exec|containerexec|writestdin|startprocess)$/;
const CODE =
  /^(?:i?python|codeexecution|codeinterpreter|(?:execute|run)(?:code|python|ipython)(?:cell|code)?|jsrepl|javascript)$/;
const FILE_TOOL = /^(?:write|writefile|createfile|edit|multiedit|editfile|patch|texteditor|strreplace\w*|fileeditor)$/;
const FETCH =
  /fetch|brows|navigat|goto|http|request|curl|scrape|crawl|extract|download|visit|^web|(?:open|read|get|load|findin)(?:web)?(?:page|url)/;
/** These act on the open page, and where that leads is not in the call. */
const PAGE_ACTION = /click|submit|back$|forward$|refresh|reload|^act$/;
/** MCP servers that stand for a service on the web. */
const REMOTE_SERVER =
  /^mcp__[\w-]{0,40}?(?:github|gitlab|slack|discord|notion|linear|jira|atlassian|gmail|gdrive|huggingface)[\w-]{0,40}?__/i;
const URL_KEYS = ["url", "urls", "uri", "targetUrl", "target_url"];

const inputOf = (value: unknown): Input => (typeof value === "object" && value !== null ? (value as Input) : {});
const textIn = (input: Input, ...keys: string[]) => keys.map((key) => input[key]).find((value) => typeof value === "string");

/** Arguments come as an object, as its JSON, or as the tool's only text. */
function argumentsOf(given: unknown): Input {
  if (typeof given !== "string") return inputOf(given);
  try {
    return given.trimStart().startsWith("{") ? inputOf(JSON.parse(given)) : { code: given };
  } catch {
    return { code: given };
  }
}

function nameOf(tool: string): string {
  return (tool.split(/__|^functions\.|^tools\./).at(-1) ?? "").toLowerCase().replace(/[^a-z]/g, "");
}

/** Its result is about the address that it was given. */
export const isFetchTool = (tool: string) => FETCH.test(nameOf(tool));

export function readTool(context: Context, tool: string, given: unknown): void {
  const name = nameOf(tool);
  const input = argumentsOf(given);
  if (name === "applypatch") applyPatch(context, textIn(input, "code", "input", "patch") ?? "");
  else if (FILE_TOOL.test(name)) noteFile(context, input);
  else if (name === "exec" && typeof input.code === "string") context.code("javascript", input.code);
  else if (SHELL.test(name)) readCommand(context, input);
  else if (CODE.test(name)) readCode(context, name, input);
  else readFetch(context, name, input, tool);
}

/** Writing a file is no request, but a later command may run or send it. */
function noteFile(context: Context, input: Input): void {
  const path = textIn(input, "file_path", "path");
  if (path === undefined || input.command === "view") return;
  const [before, after] = [textIn(input, "old_string", "old_str", "oldText"), textIn(input, "new_string", "new_str", "newText")];
  const edited = before === undefined ? undefined : context.file(path)?.replace(before, () => after ?? "");
  context.writeFile(path, textIn(input, "content", "file_text") ?? edited ?? UNKNOWN);
}

function readCommand(context: Context, input: Input): void {
  for (const [name, value] of Object.entries(inputOf(input.env))) if (typeof value === "string") context.setVariable(name, value);
  const command = input.command ?? input.cmd ?? input.keystrokes ?? input.input ?? input.chars ?? input.code;
  if (Array.isArray(command)) context.command(command.map((word) => (typeof word === "string" ? word : UNKNOWN)));
  else if (typeof command === "string") context.shell(command);
}

function readCode(context: Context, name: string, input: Input): void {
  const code = textIn(input, "code", "input");
  const language = textIn(input, "language") ?? name;
  if (code === undefined || /^(?:ba)?sh|^shell/.test(language)) readCommand(context, input);
  else context.code(/^(?:j|node|typescript)/.test(language) ? "javascript" : "python", code);
}

function readFetch(context: Context, name: string, input: Input, tool: string): void {
  const isFetch = FETCH.test(name);
  if (!isFetch && !tool.startsWith("mcp__")) return;
  if (name === "browserevaluate" && typeof input.function === "string") context.code("javascript", `(${input.function})()`);
  // OpenHands's browser takes a script, and Gemini's fetch a prompt.
  if (name === "browser" && typeof input.code === "string") context.code("python", input.code);
  const inPrompt = name === "webfetch" ? textIn(input, "prompt")?.match(/https?:\/\/[^\s"'<>]*[^\s"'<>.,;)]/g) : null;
  const given = URL_KEYS.flatMap((key) => input[key] ?? []).filter((url) => typeof url === "string" && url !== "");
  const method = textIn(input, "method") ?? /(?:^|http)(post|put|patch|delete|head)(?:request|url)?$/.exec(name)?.[1] ?? "GET";
  const body = input.body ?? input.data ?? input.json;
  const query = Object.entries(inputOf(input.params))
    .map(([key, value]) => `${encoded(key)}=${typeof value === "object" ? UNKNOWN : encoded(String(value))}`)
    .join("&");
  for (const url of (given.length > 0 ? given : (inPrompt ?? [])) as string[]) {
    if (!isFetch && !/^https?:\/\//i.test(url)) continue;
    // Fetch tools and browsers take a bare name for HTTPS.
    const address = /^[\w-]+(?:\.[\w-]+)+(?:[/?]|$)/.test(url) ? `https://${url}` : url;
    context.request(
      method,
      withQuery(address, query),
      typeof body === "string" || !body ? (body as string) : JSON.stringify(body),
    );
  }
  const actsOnPage = /brows/.test(name) && PAGE_ACTION.test(textIn(input, "action") ?? name);
  if (given.length === 0 && (actsOnPage || REMOTE_SERVER.test(tool))) context.request(null, UNKNOWN);
}
