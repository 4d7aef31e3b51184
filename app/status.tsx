import { HealthBanner } from "../components/status/health-banner";
import { SignedInAs } from "../components/status/signed-in-as";
import { checkHealth } from "../usecases/health/check-health";
import { currentIdentity } from "./identity";
import { getWorkspace } from "./workspace";

export async function StatusBanner() {
  return <HealthBanner initial={await checkHealth(await getWorkspace(), Date.now())} />;
}

export async function SignInStatus() {
  return <SignedInAs identity={await currentIdentity()} />;
}
