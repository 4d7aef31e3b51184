import type { Metadata } from "next";
import { NoPolicy } from "../../../components/policy/no-policy";
import { PolicyHeader } from "../../../components/policy/policy-header";
import { EvalField } from "../../../components/policy/traffic-fields";
import { Button } from "../../../components/ui/button";
import { Card } from "../../../components/ui/card";
import { CodeBlock } from "../../../components/ui/code-block";
import { ExportLink } from "../../../components/ui/export-link";
import { LogText } from "../../../components/ui/log-text";
import { Notice } from "../../../components/ui/notice";
import { LIST_LIMITS } from "../../../lib/policy/export/domain-list";
import { SQUID_LIMITS } from "../../../lib/policy/export/squid";
import { SNIPPETS } from "../../../lib/proxy/snippets";
import { exportHref } from "../../../lib/view/routes";
import { squidWarnings } from "../../../usecases/policy/export";
import { findPolicy } from "../../../usecases/policy/versions";
import { storePage } from "../../store-page";
import { getWorkspace } from "../../workspace";
import { isReviewer } from "../controls";

export const metadata: Metadata = { title: "Export the policy" };

export default storePage(async function ExportPolicyPage() {
  const workspace = await getWorkspace();
  const canEdit = await isReviewer();
  const policy = findPolicy(workspace)?.policy;
  return (
    <>
      <PolicyHeader view="Export" canEdit={canEdit}>
        Egresscope blocks nothing itself. Export again after each new version, decision on writes or stopped run.
      </PolicyHeader>
      {policy ? (
        <div className="grid items-start gap-4 lg:grid-cols-2">
          <SquidCard warnings={await squidWarnings(workspace, policy, Date.now())} />
          <HostListCard evals={policy.evals.map(({ name }) => name)} />
        </div>
      ) : (
        <NoPolicy canEdit={canEdit} />
      )}
    </>
  );
});

function SquidCard({ warnings }: { warnings: string[] }) {
  return (
    <Card title="Squid" description="Hosts, methods, paths, writes by GET, decisions on writes and stopped runs, for every eval.">
      <div className="flex flex-col gap-3">
        <div>
          <ExportLink href={exportHref("policy", { format: "squid" })} variant="primary" small={false}>
            Squid rules
          </ExportLink>
        </div>
        {warnings.map((warning) => (
          <Notice key={warning} tone="warn">
            <LogText>{warning}</LogText>
          </Notice>
        ))}
        <p className="text-muted">
          For a proxy from <code>proxy init</code>, save them as <code>policy.conf</code> in its folder. In your own Squid,
          include them after your deny rules. Reconfigure Squid after each export.
        </p>
        <CodeBlock>{SNIPPETS.includePolicy}</CodeBlock>
        <Limits limits={SQUID_LIMITS} />
      </div>
    </Card>
  );
}

function HostListCard({ evals }: { evals: string[] }) {
  return (
    <Card
      title="Lists of hosts"
      description="For gh-aw-firewall's --allow-domains-file, and for allowDomains in Inspect's Kubernetes sandbox."
    >
      <div className="flex flex-col gap-3">
        <form action={exportHref("policy")} className="flex flex-wrap items-end gap-2">
          {evals.length > 0 && <EvalField evals={evals} chosen="" className="flex-1 basis-40" />}
          <Button type="submit" name="format" value="domains">
            Domain list
          </Button>
          <Button type="submit" name="format" value="inspect">
            Inspect values
          </Button>
        </form>
        <Limits limits={[...LIST_LIMITS, "Reading anywhere. Such an eval gets only the hosts that the policy names."]} />
      </div>
    </Card>
  );
}

function Limits({ limits }: { limits: string[] }) {
  return (
    <div>
      <h3 className="mb-1 font-medium text-xs">It cannot enforce</h3>
      <ul className="flex list-disc flex-col gap-1 pl-5 text-muted">
        {limits.map((limit) => (
          <li key={limit}>{limit}</li>
        ))}
      </ul>
    </div>
  );
}
