import { ReviewerName } from "../../components/alerts/reviewer-name";
import { LOCAL_OPERATOR } from "../../lib/auth/identity";
import { currentIdentity } from "../identity";
import { decideAction, liftSuppressionAction, renewSuppressionAction, suppressAction, undoAction } from "./actions";

const ACTIONS = {
  decide: decideAction,
  undo: undoAction,
  suppress: suppressAction,
  lift: liftSuppressionAction,
  renew: renewSuppressionAction,
};

/** Null for a viewer, whose pages then have no controls. */
export async function reviewerActions(): Promise<typeof ACTIONS | null> {
  return (await currentIdentity()).role === "reviewer" ? ACTIONS : null;
}

export async function StatedName() {
  const { name, named } = await currentIdentity();
  return named ? null : <ReviewerName name={name === LOCAL_OPERATOR.name ? null : name} fallback={LOCAL_OPERATOR.name} />;
}
