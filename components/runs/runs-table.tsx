import type { ActorNoun } from "../../lib/view/actors";
import { type ActorRow, RUN_ORDER_NAMES, type RunOrder } from "../../lib/view/rows";
import { USAGE_CELLS } from "../destinations/usage-columns";
import { Link } from "../ui/link";
import { LogText } from "../ui/log-text";
import { ActorLink } from "../ui/names";
import { type Column, Table } from "../ui/table";
import { Count, NotLogged } from "../ui/values";

interface RunsTableProps {
  rows: readonly ActorRow[];
  noun: ActorNoun;
  /** Where a click on an eval leads. */
  evalHref: (name: string) => string;
  sorting?: { order: RunOrder; hrefOf: (order: RunOrder) => string };
  /** Leaves out the count of destinations, on a page about one. */
  oneDestination?: boolean;
}

export function RunsTable({ rows, noun, evalHref, sorting, oneDestination }: RunsTableProps) {
  const columns: (Column<ActorRow> | false)[] = [
    {
      header: noun === "run" ? "Run" : "Client",

      cell: (row) => (
        <span className="flex max-w-36 font-medium md:max-w-80">
          <ActorLink actor={row.actor} isClient={row.run === null && noun === "run"} truncate />
        </span>
      ),
    },
    rows.some((row) => row.eval !== null) && {
      header: "Eval",
      secondary: true,
      cell: (row) =>
        row.eval === null ? (
          <NotLogged />
        ) : (
          <Link href={evalHref(row.eval)} scroll={false} title="Show only this eval" className="quiet-link">
            <LogText maxLength={28}>{row.eval}</LogText>
          </Link>
        ),
    },
    rows.some((row) => row.task !== null) && {
      header: "Task",
      secondary: true,
      cell: (row) =>
        row.task === null ? (
          <NotLogged />
        ) : (
          <span className="text-muted">
            <LogText maxLength={24}>{row.task}</LogText>
          </span>
        ),
    },
    !oneDestination && {
      header: "Destinations",
      numeric: true,
      secondary: true,
      cell: (row) => <Count value={row.destinations} />,
    },
    ...RUN_ORDER_NAMES.toSorted((a, b) => Number(a === "last_seen") - Number(b === "last_seen")).map((order) => ({
      ...USAGE_CELLS[order],
      sort: sorting && { href: sorting.hrefOf(order), active: order === sorting.order },
    })),
  ];
  return (
    <Table
      label={noun === "run" ? "Runs" : "Clients"}
      rows={rows}
      rowKey={(row) => `${row.run === null} ${row.actor}`}
      columns={columns.filter((column) => column !== false)}
      empty={`No ${noun} matches. Try a longer period or fewer filters.`}
    />
  );
}
