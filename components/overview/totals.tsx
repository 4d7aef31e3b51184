import type { ReactNode } from "react";
import { WRITE_ACCESS } from "../../lib/event/event";
import { formatChange, formatShare } from "../../lib/format/numbers";
import { type ActorNoun, actorsLabel } from "../../lib/view/actors";
import { hrefOf, type Params } from "../../lib/view/params";
import { eventsHref } from "../../lib/view/routes";
import type { Reach, Usage } from "../../lib/view/rows";
import { Link } from "../ui/link";
import { Stat, Stats } from "../ui/stat";
import { Bytes, Count, Writes } from "../ui/values";

type Figures = Usage & Partial<Reach>;

interface TotalsProps {
  /** `unaddressed` counts calls to an unknown host, which are not among the requests. */
  totals: Figures & { unaddressed?: number };
  previous?: Figures | null;
  noun: ActorNoun;
  /** The filters that each figure's link takes along. */
  params: Params;
}

/** The headline figures. Each leads to the list behind it. */
export function Totals({ totals, previous, noun, params }: TotalsProps) {
  const { requests, opaque, sentUnknown, unaddressed = 0 } = totals;

  function stat(label: string, key: keyof Figures, href: string, value: ReactNode, unseen = 0, of = requests) {
    const [now, before] = [totals[key], previous?.[key]];
    const notes = [
      typeof now === "number" && typeof before === "number" && (
        <span key="change" title="Against the previous period">
          {formatChange(now, before)}
          <span className="sr-only"> against the previous period</span>
        </span>
      ),
      unseen > 0 && <span key="unseen">{formatShare(unseen, of)} unseen</span>,
    ].filter(Boolean);
    return (
      <Stat
        label={
          <Link href={href} className="after:absolute after:inset-0">
            {label}
          </Link>
        }
        note={notes.length > 0 && <span className="*:not-first:before:content-['_·_']">{notes}</span>}
      >
        {value}
      </Stat>
    );
  }

  const ranked = (by: string) => hrefOf("/destinations", params, { by });
  return (
    <Stats>
      {stat("Requests", "requests", eventsHref(params), <Count value={requests} />)}
      {totals.actors !== undefined && stat(actorsLabel(noun), "actors", hrefOf("/runs", params), <Count value={totals.actors} />)}
      {totals.destinations !== undefined &&
        stat("Destinations", "destinations", hrefOf("/destinations", params), <Count value={totals.destinations} />)}
      {stat(
        "Writes",
        "writes",
        params.domain || params.run ? eventsHref(params, { access: WRITE_ACCESS }) : hrefOf("/writes", params),
        <Writes writes={totals.writes} opaque={opaque < requests ? 0 : opaque} requests={requests} />,
        opaque + unaddressed,
        requests + unaddressed,
      )}
      {stat("Denied", "denied", eventsHref(params, { decision: "denied" }), <Count value={totals.denied} />)}
      {stat("Sent", "bytesSent", ranked("bytes_sent"), <Bytes value={requests === 0 ? 0 : totals.bytesSent} />, sentUnknown)}
      {stat("Received", "bytesReceived", ranked("bytes_received"), <Bytes value={requests === 0 ? 0 : totals.bytesReceived} />)}
    </Stats>
  );
}
