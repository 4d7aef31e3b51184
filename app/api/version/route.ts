import { dataVersion } from "../../../usecases/health/status";
import { getWorkspace } from "../../workspace";

export async function GET(): Promise<Response> {
  return new Response(await dataVersion(await getWorkspace()), { headers: { "cache-control": "no-store" } });
}
