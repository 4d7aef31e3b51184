import { SQUID_LOGGING } from "../../lib/coverage/blind-spots";
import type { FileAccount } from "../../lib/store/ledger";
import { counted } from "../../lib/text/printable";
import { Card } from "../ui/card";
import { CodeBlock } from "../ui/code-block";
import { Link } from "../ui/link";
import { Notice } from "../ui/notice";
import { PageHeader } from "../ui/page-header";

const STEPS = [
  {
    title: "Point Egresscope at a proxy or flow log",
    text: "Give it a file or a folder. It detects the format, reads what is there, and keeps reading as the logs grow.",
    code: "egresscope serve /var/log/squid",
  },
  {
    title: "Let Squid log enough to show writes",
    text: "A stock Squid drops query strings and upload sizes. Its logs work as they are, but these lines in squid.conf show far more.",
    code: SQUID_LOGGING,
  },
  {
    title: "Tie requests to runs",
    text: "Give each run its own proxy user, or import a manifest or Inspect's logs. Until then, the pages show clients.",
    code: "egresscope runs import runs.csv",
  },
];

export function ConnectFirstLog({ files }: { files: readonly FileAccount[] }) {
  return (
    <div className="flex max-w-3xl flex-col gap-4">
      <PageHeader
        title="Connect your first log"
        description="There are no events yet. This page fills in by itself when the first ones arrive."
      />
      {files.length > 0 && (
        <Notice tone="warn" title={`Reading ${counted(files.length, "file")} gave no events.`}>
          <Link href="/sources" className="link">
            See what became of each record
          </Link>
          .
        </Notice>
      )}
      <Card
        flush
        footer={
          <>
            To look around first, run <code>egresscope demo</code>.
          </>
        }
      >
        <ol className="divide-y">
          {STEPS.map(({ title, text, code }, index) => (
            <li key={title} className="flex gap-3 p-4">
              <span
                aria-hidden
                className="grid size-5 shrink-0 place-items-center rounded-full bg-accent-soft font-semibold text-accent text-xs"
              >
                {index + 1}
              </span>
              <div className="min-w-0 flex-1">
                <h2 className="font-semibold">{title}</h2>
                <p className="mb-2 text-muted">{text}</p>
                <CodeBlock>{code}</CodeBlock>
              </div>
            </li>
          ))}
        </ol>
      </Card>
    </div>
  );
}
