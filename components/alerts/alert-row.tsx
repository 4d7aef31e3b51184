import type { ComponentProps, ReactNode } from "react";
import { formatDuration, formatTime } from "../../lib/format/times";
import { isoTime, MINUTE_MS } from "../../lib/time/periods";
import { isSuppressed, shownSeverity } from "../../lib/triage/alert-record";
import { type AlertLine, alertHref } from "../../lib/triage/inbox";
import { subjectLabel } from "../../lib/triage/labels";
import { Sparkline } from "../charts/sparkline";
import { Badge, SeverityBadge } from "../ui/badge";
import { classNames } from "../ui/class-names";
import { Link } from "../ui/link";
import { LogText } from "../ui/log-text";
import { StateBadge } from "./state-badge";

interface AlertRowProps extends ComponentProps<"li"> {
  line: AlertLine;
  nowMs: number;
  checkbox?: ReactNode;
}

/** One line where there is room, and two where there is not. All of it leads to the alert. */
export function AlertRow({ line: { alert, daily, reopened }, nowMs, checkbox, className, ...props }: AlertRowProps) {
  const ageMs = nowMs - alert.lastSignalMs;
  return (
    <li {...props} className={classNames("@container flex border-t pl-4 last:rounded-b-lg hover:bg-sunken/60", className)}>
      {checkbox}
      <Link
        href={alertHref(alert.id)}
        className={classNames(
          "grid min-w-0 flex-1 scroll-my-16 items-center gap-x-3 gap-y-0.5 py-2.5 pr-4 -outline-offset-2",
          "grid-cols-[auto_minmax(0,1fr)_auto] @3xl:grid-cols-[3.75rem_minmax(0,12rem)_minmax(0,1fr)_auto_3rem_5.75rem]",
          checkbox ? "outline-none" : null,
        )}
      >
        <span>
          <SeverityBadge severity={shownSeverity(alert)} />
        </span>
        <span className="min-w-0 font-medium">
          <LogText truncate>{subjectLabel(alert.subject)}</LogText>
        </span>
        <span className="@max-3xl:order-last @max-3xl:col-span-3 min-w-0 text-muted @max-3xl:*:line-clamp-3 @max-3xl:*:whitespace-normal">
          <LogText truncate>{alert.summary}</LogText>
        </span>
        <span className="@max-3xl:hidden min-w-20">{daily && <Sparkline values={daily} />}</span>
        <time
          dateTime={isoTime(alert.lastSignalMs)}
          title={`Last signal ${formatTime(alert.lastSignalMs)}`}
          className="@max-3xl:hidden whitespace-nowrap text-right text-muted text-xs"
        >
          {ageMs < MINUTE_MS ? "now" : formatDuration(ageMs)}
        </time>
        <span className="text-right">
          {alert.retired !== null && alert.state === "new" ? (
            <Badge>Retired</Badge>
          ) : isSuppressed(alert) && alert.state === "new" ? (
            <Badge>Suppressed</Badge>
          ) : reopened ? (
            <Badge tone="accent">Reopened</Badge>
          ) : (
            <StateBadge state={alert.state} />
          )}
        </span>
      </Link>
    </li>
  );
}
