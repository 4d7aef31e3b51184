import { formatChange } from "../../lib/format/numbers";
import { formatPeriod } from "../../lib/format/times";
import { trafficCounts } from "../../lib/graph/traffic-kind";
import type { WeekFindings, WeekTotals } from "../../lib/review/week-report";
import { hrefOf } from "../../lib/view/params";
import { periodParams } from "../../lib/view/period-params";
import { exportHref } from "../../lib/view/routes";
import { RankedBars } from "../charts/ranked-bars";
import { VolumeHistogram } from "../charts/volume-histogram";
import { Card } from "../ui/card";
import { ExportLink } from "../ui/export-link";
import { DomainLink } from "../ui/names";
import { Stat, Stats } from "../ui/stat";
import { Bytes, Count, Writes } from "../ui/values";

export function TrafficCards({ report }: { report: WeekFindings }) {
  const { totals, totalsBefore, compared, top } = report;
  const params = periodParams(report.logged);
  const exportParams = { ...params, scope: "egress" };
  const against = compared ? `Against ${formatPeriod(compared)}` : "The logs do not cover the week before";
  function change(measure: keyof WeekTotals): string | undefined {
    const [now, before] = [totals[measure], totalsBefore?.[measure] ?? null];
    return now === null || before === null ? undefined : formatChange(now, before);
  }

  return (
    <>
      <Stats>
        <Stat label="Requests" note={change("requests")}>
          <Count value={totals.requests} />
        </Stat>
        <Stat label={totals.runs === 0 && totals.actors > 0 ? "Clients" : "Runs"} note={change("actors")}>
          <Count value={totals.actors} />
        </Stat>
        <Stat label="Destinations" note={change("domains")}>
          <Count value={totals.domains} />
        </Stat>
        <Stat label="Writes" note={change("writes")}>
          <Writes {...totals} />
        </Stat>
        <Stat label="Sent" note={change("bytesSent")}>
          <Bytes value={totals.bytesSent} unknown={totals.sentUnknown} of={totals.requests} />
        </Stat>
        <Stat label="Denied" note={change("denied")}>
          <Count value={totals.denied} />
        </Stat>
      </Stats>
      {top.length > 0 && (
        <div className="grid gap-4 lg:grid-cols-2">
          <Card
            title="Top destinations"
            description={against}
            actions={<ExportLink href={exportHref("destinations", exportParams)} what="the week's destinations" />}
          >
            <RankedBars
              axis="Requests"
              rows={top.map((row) => ({
                key: row.domain,
                label: <DomainLink domain={row.domain} params={params} truncate />,
                value: row.requests,
                previous: row.before,
                parts: trafficCounts({ ...row, denied: 0 }),
              }))}
            />
          </Card>
          <Card
            title="Destinations by volume"
            description={against}
            actions={<ExportLink href={exportHref("histogram", exportParams)} what="the histogram" />}
          >
            <div className="flex h-full flex-col justify-center">
              <VolumeHistogram
                axis="Requests"
                buckets={report.histogram}
                previous={report.histogramBefore}
                hrefOf={(bucket) => hrefOf("/destinations", params, bucket)}
              />
            </div>
          </Card>
        </div>
      )}
    </>
  );
}
