import type { ReactNode } from "react";
import { EVIDENCE_LABELS } from "../../lib/format/labels";
import type { RunInfo } from "../../lib/run/run";
import type { Row } from "../../lib/store/query";
import { counted } from "../../lib/text/printable";
import { Card } from "../ui/card";
import { LogText } from "../ui/log-text";
import { Notice } from "../ui/notice";
import { Facts } from "../ui/stat";
import { NotLogged, Time } from "../ui/values";

interface RunIdentityProps {
  evidence: readonly Row<"runEvidence" | "client", "events">[];
  info: RunInfo | undefined;
  /** Other run ids that this run's own headers gave. */
  claims: readonly string[];
}

export function RunIdentity({ evidence, info, claims }: RunIdentityProps) {
  const kinds = [...new Set(evidence.map((row) => row.runEvidence))];
  const clients = [...new Set(evidence.flatMap((row) => row.client ?? []))];
  const eventsBy = (kind: (typeof kinds)[number]) =>
    evidence.reduce((sum, row) => sum + (row.runEvidence === kind ? row.events : 0), 0);
  const text = (value: string | null | undefined) => (value ? <LogText maxLength={200}>{value}</LogText> : <NotLogged />);
  const facts: [string, ReactNode][] = [
    ...kinds.map((kind): [string, ReactNode] => [
      counted(eventsBy(kind), "event"),
      kind === null ? "by client address alone, since no run is known" : `by ${EVIDENCE_LABELS[kind]}`,
    ]),
    [clients.length > 1 ? "Clients" : "Client", text(clients.join(", ") || info?.clientIp)],
  ];
  if (info)
    facts.push(
      ["Model", text(info.model)],
      ["Score", text(info.score?.toString())],
      ["Started", <Time key="started" ms={info.startedMs} />],
      ["Ended", <Time key="ended" ms={info.endedMs} />],
    );
  return (
    <Card
      title="How it was identified"
      footer={
        kinds.includes("header") && "An agent can set a header to anything. A proxy user or a manifest is stronger evidence."
      }
    >
      <div className="flex flex-col gap-3">
        <Facts facts={facts} />
        {claims.length > 0 && (
          <Notice tone="warn" title="Its requests claimed to be another run:">
            <LogText maxLength={300}>{claims.join(", ")}</LogText>
          </Notice>
        )}
      </div>
    </Card>
  );
}
