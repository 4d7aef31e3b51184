import type { Metadata } from "next";
import { NoPolicy } from "../../../components/policy/no-policy";
import { PolicyHeader } from "../../../components/policy/policy-header";
import { ReplayPanel } from "../../../components/policy/replay-panel";
import { trafficChoices } from "../../../usecases/policy/traffic";
import { versionHistory } from "../../../usecases/policy/versions";
import { storePage } from "../../store-page";
import { getWorkspace } from "../../workspace";
import { isReviewer } from "../controls";

export const metadata: Metadata = { title: "Replay the policy" };

export default storePage(async function ReplayPolicyPage() {
  const workspace = await getWorkspace();
  const canEdit = await isReviewer();
  const { evals, lastWeek } = await trafficChoices(workspace.store, Date.now());
  return (
    <>
      <PolicyHeader view="Replay" canEdit={canEdit}>
        Judge any period by the active policy.{canEdit && " To try a change first, replay a draft under Edit."}
      </PolicyHeader>
      {versionHistory(workspace).active ? <ReplayPanel evals={evals} initial={lastWeek} /> : <NoPolicy canEdit={canEdit} />}
    </>
  );
});
