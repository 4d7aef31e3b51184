"use client";

import type { TrafficKind } from "../../lib/graph/traffic-kind";
import { Swatch } from "../ui/swatch";

export interface TimelineMark {
  kind: TrafficKind;
  title: string;
  /** From the left of the lane, as a percentage. */
  left: string;
}

/** A client component so that the page carries each of its many marks as three values, and not as its markup a second time. */
export function TimelineMarks({ marks }: { marks: readonly TimelineMark[] }) {
  return marks.map(({ kind, title, left }) => (
    <span key={`${left} ${kind}`} title={title} className="absolute flex -translate-x-[5px] -translate-y-1/2" style={{ left }}>
      <Swatch kind={kind} />
    </span>
  ));
}
