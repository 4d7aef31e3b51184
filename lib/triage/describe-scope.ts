import { detectorOf } from "../detectors/registry";
import type { SuppressionScope } from "./suppression";

/** Apart from suppression.ts, which browsers load too, because the labels come with the detectors. */
export function describeScope(scope: Omit<SuppressionScope, "channels">): string {
  const kinds = scope.kinds.map((kind) => detectorOf(kind).label).join("; ");
  return `${kinds}${scope.path === null ? "" : ` under ${scope.path}`}${scope.eval === null ? "" : ` in eval ${scope.eval}`}`;
}
