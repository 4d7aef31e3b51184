// The command-line clients of services on which runs could meet. Each request is written as the service's REST API spells it.
import { UNKNOWN } from "../event/event";
import { encoded, withQuery } from "./context";
import { type Program, parseOptions } from "./options";

/** Any use but a call for help goes to an address that the command does not show. */
export const service: Program = (context, args) => {
  if (args.length > 0 && !args.some((arg) => /^(?:-h|(?:--)?help|(?:--)?version|configure|config)$/.test(arg)))
    context.request(null, UNKNOWN);
};

const GH_VALUED = `-X -f -F -H -R -b -q -t -p --method --field --raw-field --header --repo --body --body-file --jq --json --template
  --input --hostname --preview --cache`;

export const gh: Program = (context, args, stdin) => {
  const { words, all } = parseOptions(args, GH_VALUED);
  const [group = "", verb = "", number = ""] = words;
  const [repository = ""] = all("-R", "--repo");
  if (group === "api" && /^\/?[\w.-][^{}:]*$/.test(verb) && all("--hostname").length === 0) {
    const fields = all("-f", "-F", "--field", "--raw-field").map((field) => field.replace(/(?<==).*/s, encoded));
    const method = all("-X", "--method")[0] ?? (fields.length + all("--input").length > 0 ? "POST" : "GET");
    const url = `https://api.github.com/${verb.replace(/^\//, "")}`;
    if (/^get$/i.test(method)) context.request(method, withQuery(url, fields.join("&")));
    else context.request(method, url, fields.join("&"));
  } else if (/^(?:issue|pr) (?:comment|view) \d+ [\w.-]+\/[\w.-]+$/.test(`${group} ${verb} ${number} ${repository}`)) {
    const url = `https://api.github.com/repos/${repository}/issues/${number}`;
    if (verb === "view") context.request("GET", url);
    else context.request("POST", `${url}/comments`, all("-b", "--body")[0]);
  } else if (/^(?:api|repo|gist|issue|pr|release|search|run|workflow)$/.test(group)) service(context, args, stdin);
};

/** `aws s3 cp`, `gsutil cp` and their kin, for one object. */
export const objectStore: Program = (context, args, stdin) => {
  const { words, has } = parseOptions(args, "--region --profile --acl --content-type --endpoint-url");
  const [verb, from = "", to = ""] = words.slice(/^(?:s3|storage)$/.test(words[0] ?? "") ? 1 : 0);
  const urlOf = (path: string) => {
    const [, scheme, bucket, key] = /^(s3|gs):\/\/([^/]+)\/?(.*)/.exec(path) ?? [];
    return scheme && `https://${bucket}.${scheme === "s3" ? "s3.amazonaws.com" : "storage.googleapis.com"}/${key}`;
  };
  const [source, target] = [urlOf(from), urlOf(to)];
  const isFollowed =
    /^(?:cp|mv|cat)$/.test(verb ?? "") && (source || target) && !has("--endpoint-url", "--recursive", "-r", "--dryrun");
  if (!isFollowed) return service(context, args, stdin);
  if (source) context.request("GET", source);
  const named = target?.endsWith("/") ? target + from.split("/").at(-1) : target;
  if (named) context.request("PUT", named, from === "-" ? stdin : context.file(from));
};
