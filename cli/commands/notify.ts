import { type Command, InvalidArgumentError } from "commander";
import { formatTime } from "../../lib/format/times";
import { describeDelivery } from "../../lib/notify/delivery";
import { counted, printable } from "../../lib/text/printable";
import { deliverOutbox, testWebhooks } from "../../usecases/notify/deliver";
import { cancelMessage, failingWebhooks, retryMessage, undeliveredMessages } from "../../usecases/notify/messages";
import {
  loadSettings,
  type Workspace,
  type WorkspaceOptions,
  withExistingWorkspace,
  withWorkspace,
} from "../../usecases/workspace";
import { addCommand, say, userName } from "../command";

const MESSAGE_ID = ["<id>", "the message, as `notify list` shows it", parseId] as const;

export function registerNotify(program: Command): void {
  const parent = program.command("notify").description("try the configured webhooks, and manage what waits for them");
  addCommand(parent, "test", "send a test message to each webhook").action(sendTests);
  addCommand(parent, "send", "send the queued messages that are due").action((options: WorkspaceOptions) =>
    withWorkspace(options, send),
  );
  addCommand(parent, "list", "list the messages that are not delivered yet").action((options: WorkspaceOptions) =>
    withExistingWorkspace(options, list),
  );
  addCommand(parent, "retry", "send a failing or cancelled message now")
    .argument(...MESSAGE_ID)
    .action((id: number, options: WorkspaceOptions) =>
      withExistingWorkspace(options, (workspace) => {
        retryMessage(workspace, id, Date.now());
        return send(workspace);
      }),
    );
  addCommand(parent, "cancel", "stop trying to send a message")
    .argument(...MESSAGE_ID)
    .action((id: number, options: WorkspaceOptions) =>
      withExistingWorkspace(options, async (workspace) => {
        cancelMessage(workspace, id, userName(), Date.now());
        say(`Cancelled message ${id}.`);
      }),
    );
}

async function sendTests({ config }: WorkspaceOptions): Promise<void> {
  for (const { webhook, error } of await testWebhooks(loadSettings(config).notifications)) {
    say(`${webhook}: ${error ?? "delivered"}`);
    if (error) process.exitCode = 1;
  }
}

async function send(workspace: Workspace): Promise<void> {
  say(`Delivered ${counted((await deliverOutbox(workspace, Date.now())).delivered, "message")}.`);
  for (const { webhook, waiting, error } of failingWebhooks(workspace)) {
    say(`${webhook}: ${counted(waiting, "message")} waiting; ${error}`);
    process.exitCode = 1;
  }
  const stranded = undeliveredMessages(workspace).filter(({ state, topic }) => state === "no_receiver" && topic === "run_stops");
  if (stranded.length === 0) return;
  say(
    `No configured webhook takes ${counted(stranded.length, "waiting stop")}. Give --config, or see \`egresscope notify list\`.`,
  );
  process.exitCode = 1;
}

async function list(workspace: Workspace): Promise<void> {
  const messages = undeliveredMessages(workspace);
  if (messages.length === 0) say("No message is waiting.");
  for (const message of messages) {
    const { text, timeMs } = describeDelivery(message);
    const fate = timeMs === null ? text : `${text} ${formatTime(timeMs)}`;
    console.log([message.id, message.webhook, printable(message.reference), printable(fate)].join("\t"));
  }
}

function parseId(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Expected a number.");
  return Number(text);
}
