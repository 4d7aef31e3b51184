import { dataVersion } from "../../../db/data-version";
import { getWorkspace } from "../../workspace";

export async function GET(): Promise<Response> {
  return new Response(await dataVersion(await getWorkspace()), { headers: { "cache-control": "no-store" } });
}
