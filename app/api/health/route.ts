import { checkHealth } from "../../../usecases/health/check-health";
import { getWorkspace } from "../../workspace";

export async function GET(): Promise<Response> {
  const health = await checkHealth(await getWorkspace(), Date.now());
  return Response.json(health, {
    status: health.status === "ok" || health.status === "degraded" ? 200 : 503,
    headers: { "cache-control": "no-store" },
  });
}
