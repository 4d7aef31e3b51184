import type { Metadata } from "next";
import { NoPolicy } from "../../components/policy/no-policy";
import { PolicyHeader } from "../../components/policy/policy-header";
import { ChangeCounts, PolicySections } from "../../components/policy/policy-outline";
import { WithdrawButton } from "../../components/policy/withdraw-button";
import { Badge } from "../../components/ui/badge";
import { ButtonLink } from "../../components/ui/button";
import { Card } from "../../components/ui/card";
import { ExportLink } from "../../components/ui/export-link";
import { Link } from "../../components/ui/link";
import { LogText } from "../../components/ui/log-text";
import { Table } from "../../components/ui/table";
import { Time } from "../../components/ui/values";
import type { Params } from "../../lib/view/params";
import { exportHref } from "../../lib/view/routes";
import { stoppedRuns } from "../../usecases/policy/run-stops";
import { type VersionHeading, versionHistory } from "../../usecases/policy/versions";
import { standingDecisions } from "../../usecases/policy/write-decisions";
import { getWorkspace } from "../workspace";
import { isReviewer } from "./controls";
import { DecisionsCard, StopsCard } from "./decision-cards";
import { withdrawPolicyAction } from "./editor-actions";

export const metadata: Metadata = { title: "Policy" };

const VERSIONS_SHOWN = 100;

export default async function PolicyPage({ searchParams }: { searchParams: Promise<Params> }) {
  const workspace = await getWorkspace();
  const canEdit = await isReviewer();
  const { versions, active } = versionHistory(workspace, VERSIONS_SHOWN);
  const params = await searchParams;
  return (
    <>
      <PolicyHeader view="Overview" canEdit={canEdit}>
        Where each eval may read and write. Egresscope signals what falls outside it, and your proxy enforces it.
      </PolicyHeader>
      {active ? <ActivePolicy active={active} canEdit={canEdit} /> : <NoPolicy canEdit={canEdit} />}
      <DecisionsCard params={params} decisions={standingDecisions(workspace, Date.now())} />
      <StopsCard params={params} stops={stoppedRuns(workspace)} />
      {versions.length > 0 && <History versions={versions} />}
    </>
  );
}

function ActivePolicy({ active: { version, author, atMs, outline }, canEdit }: { active: VersionHeading; canEdit: boolean }) {
  return (
    <Card
      title="Active policy"
      description={
        <>
          Version {version}, adopted by <LogText>{author}</LogText> on <Time ms={atMs} />
        </>
      }
      actions={
        <>
          {canEdit && <WithdrawButton version={version} withdraw={withdrawPolicyAction} />}
          <ExportLink href={exportHref("policy", { format: "yaml" })}>YAML</ExportLink>
          {canEdit && (
            <ButtonLink small href="/policy/edit">
              Edit policy
            </ButtonLink>
          )}
        </>
      }
      flush
    >
      <PolicySections outline={outline} />
    </Card>
  );
}

function History({ versions }: { versions: VersionHeading[] }) {
  return (
    <Card title="History" flush footer={versions.length === VERSIONS_SHOWN && "Each version links to the one before it."}>
      <Table
        label="History"
        rows={versions}
        rowKey={({ version }) => version}
        columns={[
          {
            header: "Version",
            cell: ({ version }) => (
              <Link href={`/policy/versions/${version}`} className="link">
                Version {version}
              </Link>
            ),
          },
          { header: "Reason", grow: true, secondary: true, cell: ({ note }) => <LogText maxLength={200}>{note}</LogText> },
          { header: "By", secondary: true, cell: ({ author }) => <LogText>{author}</LogText> },
          { header: "When (UTC)", secondary: true, cell: ({ atMs }) => <Time ms={atMs} form="short" /> },
          {
            header: "Entries",
            numeric: true,
            cell: ({ outline }) => (outline.sections.length > 0 ? <ChangeCounts {...outline} /> : <Badge>withdrawn</Badge>),
          },
        ]}
      />
    </Card>
  );
}
