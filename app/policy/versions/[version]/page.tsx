import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { ChangeList } from "../../../../components/policy/change-list";
import { FilePreview } from "../../../../components/policy/file-preview";
import { ButtonLink } from "../../../../components/ui/button";
import { Card } from "../../../../components/ui/card";
import { ExportLink } from "../../../../components/ui/export-link";
import { LogText } from "../../../../components/ui/log-text";
import { PageHeader } from "../../../../components/ui/page-header";
import { Time } from "../../../../components/ui/values";
import { exportHref } from "../../../../lib/view/routes";
import { versionWithChanges } from "../../../../usecases/policy/versions";
import { getWorkspace } from "../../../workspace";
import { isReviewer } from "../../controls";

export const metadata: Metadata = { title: "Policy version" };

export default async function PolicyVersionPage({ params }: { params: Promise<{ version: string }> }) {
  const found = versionWithChanges(await getWorkspace(), Number((await params).version));
  const { version, author, atMs, note, policy, yaml, changes } = found ?? notFound();
  const previous = version > 1 ? version - 1 : null;
  return (
    <>
      <PageHeader
        title={`Version ${version}`}
        parent={{ href: "/policy", label: "Policy" }}
        description={
          <>
            {policy ? "Adopted" : "The policy was withdrawn"} by <LogText>{author}</LogText> on <Time ms={atMs} />
            {note && <LogText>{`: ${note}`}</LogText>}
          </>
        }
        actions={
          <>
            {previous && <ButtonLink href={`/policy/versions/${previous}`}>Previous version</ButtonLink>}
            {policy && (await isReviewer()) && <ButtonLink href={`/policy/edit?version=${version}`}>Edit from here</ButtonLink>}
          </>
        }
      />
      <div className="grid items-start gap-4 lg:grid-cols-2">
        <Card title="What changed" description={previous ? `Since version ${previous}` : "The first version"}>
          <ChangeList groups={changes} />
        </Card>
        {yaml !== null && (
          <Card
            title="Text"
            description="As it was adopted"
            actions={<ExportLink href={exportHref("policy", { format: "yaml", version })}>YAML</ExportLink>}
          >
            <FilePreview text={yaml} />
          </Card>
        )}
      </div>
    </>
  );
}
