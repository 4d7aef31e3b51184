import { SNIPPETS } from "../../lib/proxy/snippets";
import type { FileAccount } from "../../lib/store/ledger";
import { counted } from "../../lib/text/printable";
import { Card } from "../ui/card";
import { CodeBlock } from "../ui/code-block";
import { Link } from "../ui/link";
import { Notice } from "../ui/notice";
import { PageHeader } from "../ui/page-header";

const STARTING_POINTS = [
  {
    title: "You have transcripts",
    steps: [
      {
        text: "Give Egresscope a folder of Inspect logs or other agents' transcripts. It finds the requests in their tool calls.",
        code: SNIPPETS.serveTranscripts,
      },
    ],
  },
  {
    title: "You have no proxy yet",
    steps: [
      {
        text: "With Debian's squid-openssl installed, set up a Squid that opens TLS, and follow its log.",
        code: SNIPPETS.startProxy,
      },
      {
        text: "Then, in each run's shell, have curl, git, pip, Python and Node use it under the run's name.",
        code: SNIPPETS.enterRun,
      },
    ],
  },
  {
    title: "You have proxy or flow logs",
    steps: [
      {
        text: "Give it a file or a folder. It detects the format, and keeps reading as the logs grow.",
        code: SNIPPETS.serveLogs,
      },
      {
        text: "A stock Squid drops query strings and upload sizes. These lines in squid.conf keep them.",
        code: SNIPPETS.logging,
      },
    ],
  },
];

export function ConnectFirstLog({ files }: { files: readonly FileAccount[] }) {
  return (
    <div className="flex max-w-3xl flex-col gap-4">
      <PageHeader
        title="Connect your first log"
        description="There are no events yet. Start from what you have. This page fills in when the first ones arrive."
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
        <ul className="divide-y">
          {STARTING_POINTS.map(({ title, steps }) => (
            <li key={title} className="p-4">
              <h2 className="font-semibold">{title}</h2>
              <div className="flex flex-col gap-3">
                {steps.map(({ text, code }) => (
                  <div key={code}>
                    <p className="mb-2 text-muted">{text}</p>
                    <CodeBlock>{code}</CodeBlock>
                  </div>
                ))}
              </div>
            </li>
          ))}
        </ul>
      </Card>
    </div>
  );
}
