import type { Metadata } from "next";
import { PolicyEditor } from "../../../components/policy/policy-editor";
import { PolicyHeader } from "../../../components/policy/policy-header";
import { Notice } from "../../../components/ui/notice";
import { firstValue, type Params } from "../../../lib/view/params";
import { trafficChoices } from "../../../usecases/policy/traffic";
import { startDraft } from "../../../usecases/policy/versions";
import { storePage } from "../../store-page";
import { getWorkspace } from "../../workspace";
import { isReviewer } from "../controls";
import { adoptDraftAction, replayDraftAction, reviewDraftAction, suggestDraftAction } from "../editor-actions";

export const metadata: Metadata = { title: "Edit the policy" };

export default storePage(async function EditPolicyPage({ searchParams }: { searchParams: Promise<Params> }) {
  const workspace = await getWorkspace();
  const canEdit = await isReviewer();
  const version = Number(firstValue(await searchParams, "version"));
  return (
    <>
      <PolicyHeader view="Edit" canEdit={canEdit}>
        Nothing changes until you adopt the draft.
      </PolicyHeader>
      {canEdit ? (
        <PolicyEditor
          {...startDraft(workspace, version)}
          {...(await trafficChoices(workspace.store, Date.now()))}
          actions={{ review: reviewDraftAction, replay: replayDraftAction, suggest: suggestDraftAction, adopt: adoptDraftAction }}
        />
      ) : (
        <Notice>Only a reviewer can edit the policy.</Notice>
      )}
    </>
  );
});
