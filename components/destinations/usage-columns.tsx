import type { Params } from "../../lib/view/params";
import type { RankedDestination, Usage } from "../../lib/view/rows";
import { DomainLink } from "../ui/names";
import type { Column } from "../ui/table";
import { Bytes, Count, Time, Writes } from "../ui/values";
import { DestinationBadges } from "./destination-bars";

/** Columns for any table of grouped events, under the names that sort by them. */
export const USAGE_CELLS = {
  requests: { header: "Requests", numeric: true, cell: (row) => <Count value={row.requests} /> },
  writes: { header: "Writes", numeric: true, cell: (row) => <Writes {...row} /> },
  denied: { header: "Denied", numeric: true, cell: (row) => <Count value={row.denied} /> },
  bytes_sent: {
    header: "Sent",
    numeric: true,
    secondary: true,
    cell: (row) => <Bytes value={row.requests === 0 ? 0 : row.bytesSent} unknown={row.sentUnknown} of={row.requests} />,
  },
  bytes_received: {
    header: "Received",
    numeric: true,
    secondary: true,
    cell: (row) => <Bytes value={row.requests === 0 ? 0 : row.bytesReceived} />,
  },
  last_seen: {
    header: "Last seen (UTC)",
    numeric: true,
    secondary: true,
    cell: (row) => (
      <span className="text-muted">
        <Time ms={row.lastMs} form="short" />
      </span>
    ),
  },
} satisfies Record<string, Column<Usage>>;

export function destinationColumn(
  params: Params,
  flagged: readonly string[],
): Column<Pick<RankedDestination, "destination" | "novelty">> {
  return {
    header: "Destination",
    grow: true,
    cell: (row) => (
      <span className="space-x-1.5">
        <DomainLink domain={row.destination} params={{ ...params, domain: null }} />
        <DestinationBadges row={row} flagged={flagged} />
      </span>
    ),
  };
}
