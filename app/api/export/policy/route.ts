import { UsageError } from "../../../../lib/errors";
import { EXPORT_FORMATS } from "../../../../lib/policy/export/export-input";
import { exportPolicy } from "../../../../usecases/policy/export";
import { findPolicy } from "../../../../usecases/policy/versions";
import { getWorkspace } from "../../../workspace";
import { refusal } from "../download";

const FILE_NAMES = { yaml: "policy.yaml", squid: "egresscope.conf", domains: "allow-domains.txt", inspect: "allow-domains.yaml" };
const FORMATS = ["yaml", ...EXPORT_FORMATS] as const;

/** The active policy, or `version`, in a `format`. */
export async function GET(request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams;
  try {
    const workspace = await getWorkspace();
    const format = FORMATS.find((name) => name === (query.get("format") ?? "yaml"));
    if (!format) throw new UsageError(`format must be one of ${FORMATS.join(", ")}`);
    const version = query.get("version");
    const { policy, yaml } = findPolicy(workspace, version ? Number(version) : undefined) ?? {};
    if (!policy) return new Response(version ? "That version holds no policy.\n" : "No policy is active.\n", { status: 404 });

    const evalName = query.get("eval") || undefined;
    const text = format === "yaml" ? yaml : (await exportPolicy(workspace, policy, { format, eval: evalName }, Date.now())).text;
    return new Response(text, {
      headers: {
        "content-type": "text/plain; charset=utf-8",
        "content-disposition": `attachment; filename="${FILE_NAMES[format]}"`,
        "cache-control": "no-store",
      },
    });
  } catch (error) {
    return refusal(error);
  }
}
