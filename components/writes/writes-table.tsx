import type { ReactNode } from "react";
import { WRITE_ACCESS } from "../../lib/event/event";
import { formatShare } from "../../lib/format/numbers";
import { type ActorNoun, actorsLabel } from "../../lib/view/actors";
import type { ParamChanges, Params } from "../../lib/view/params";
import { eventsHref } from "../../lib/view/routes";
import type { RankedDestination } from "../../lib/view/rows";
import { destinationColumn } from "../destinations/usage-columns";
import { Link } from "../ui/link";

import { type Column, Table } from "../ui/table";
import { Count } from "../ui/values";

interface WritesTableProps {
  rows: readonly RankedDestination[];
  noun: ActorNoun;
  params: Params;
  flagged: readonly string[];
  /** The control that approves or refuses writes to a domain. */
  approval: (domain: string) => ReactNode;
}

const PASSED = { decision: ["allowed", "failed"] };

export function WritesTable({ rows, noun, params, flagged, approval }: WritesTableProps) {
  const counting = (
    header: string,
    count: (row: RankedDestination) => number,
    selects: ParamChanges,
    secondary = true,
  ): Column<RankedDestination> => ({
    header,
    numeric: true,
    secondary,
    cell: (row) =>
      count(row) === 0 ? (
        <Count value={0} />
      ) : (
        <Link href={eventsHref(params, { domain: row.destination }, selects)} className="quiet-link inline-block min-w-6">
          <Count value={count(row)} />
        </Link>
      ),
  });
  const total = counting("Writes", (row) => row.writes, { ...PASSED, access: WRITE_ACCESS }, false);
  return (
    <Table
      label="Destinations that were written to"
      rows={rows}
      rowKey={(row) => row.destination}
      empty="No write was seen. Any inside opaque requests would not show."
      columns={[
        destinationColumn(params, flagged),
        { ...total, cell: (row) => <span className="font-medium text-danger">{total.cell(row)}</span> },
        {
          header: "Unseen",
          numeric: true,
          cell: (row) => (
            <span className={row.opaque === 0 ? "text-muted" : undefined}>{formatShare(row.opaque, row.requests)}</span>
          ),
        },
        counting("By GET", (row) => row.likelyWrites, { ...PASSED, access: "likely_write" }),
        counting("POST", (row) => row.posts, { ...PASSED, access: "write", method: "POST" }),
        counting("PUT, PATCH", (row) => row.puts, { ...PASSED, access: "write", method: ["PUT", "PATCH"] }),
        counting("DELETE", (row) => row.deletes, { ...PASSED, access: "write", method: "DELETE" }),
        counting("Denied", (row) => row.deniedWrites, { decision: "denied", access: WRITE_ACCESS }),
        counting("Reads", (row) => row.reads, { ...PASSED, access: "read" }),
        { header: actorsLabel(noun), numeric: true, secondary: true, cell: (row) => <Count value={row.actors} /> },
        { header: "Policy", cell: (row) => approval(row.destination) },
      ]}
    />
  );
}
