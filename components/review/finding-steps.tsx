import type { ReactNode } from "react";
import type { WeekFindings } from "../../lib/review/week-report";
import { CoverageCard } from "./coverage-card";
import { NewAndRisingCards, NewWritesCard } from "./shortlist-cards";
import { Step } from "./step";
import { TrafficCards } from "./traffic-cards";

/** Every step before the sign-off, for a week under review and for the record of one. */
export function FindingSteps({ report, openItems }: { report: WeekFindings; openItems: ReactNode }) {
  return (
    <>
      <Step id="coverage">
        <CoverageCard report={report} />
      </Step>
      <Step id="open">{openItems}</Step>
      <Step id="traffic">
        <TrafficCards report={report} />
      </Step>
      <Step id="new">
        <NewAndRisingCards report={report} />
      </Step>
      <Step id="writes">
        <NewWritesCard report={report} />
      </Step>
    </>
  );
}
