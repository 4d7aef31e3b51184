import type { Workspace } from "../../db/workspace";
import { Normaliser } from "../../lib/event/normalise";
import { AddressBook, type Lease } from "../../lib/reconcile/address-book";
import type { EventStore } from "../../lib/store/event-store";
import type { FileOrigin } from "../../lib/store/ledger";
import { Pacer } from "../pacer";
import { type KnownFile, logOf } from "./sources";

const known = ({ path, source, format }: FileOrigin): KnownFile => ({ path, source, format, log: logOf(path) });

/** What the logs that one command reads have in common. */
export class ReadContext {
  readonly store: EventStore;
  readonly normaliser: Normaliser;
  #files: KnownFile[] = [];
  /** Other processes add to the ledger, but reading it for each of thousands of small files would take most of the time. */
  readonly #refresh = new Pacer(0, 0.05);

  /** With `leases`, events get their runs by address as they are read. Otherwise the analysis gives them. */
  constructor({ store, settings }: Workspace, leases: readonly Lease[] = []) {
    this.store = store;
    this.normaliser = new Normaliser(settings, new AddressBook(leases));
  }

  /** The ledger's files that have given events, oldest first. */
  async files(): Promise<readonly KnownFile[]> {
    await this.#refresh.runIfDue(async () => {
      const files = (await this.store.files()).filter(({ counts }) => counts.stored + counts.merged > 0);
      this.#files = files.sort((a, b) => a.lastIngestedMs - b.lastIngestedMs).map(known);
    });
    return this.#files;
  }

  /** Notes a file whose events have just been stored. */
  remember(file: FileOrigin): void {
    const isSame = ({ path, source, format }: FileOrigin) =>
      path === file.path && source === file.source && format === file.format;
    if (!this.#files.some(isSame)) this.#files.push(known(file));
  }
}
