import type { Workspace } from "../../db/workspace";
import { Normaliser } from "../../lib/event/normalise";
import { AddressBook, type Lease } from "../../lib/reconcile/address-book";
import type { EventStore } from "../../lib/store/event-store";

/** What the logs that one command reads have in common. */
export class ReadContext {
  readonly store: EventStore;
  readonly normaliser: Normaliser;

  /** With `leases`, events get their runs by address as they are read. Otherwise the analysis gives them. */
  constructor({ store, settings }: Workspace, leases: readonly Lease[] = []) {
    this.store = store;
    this.normaliser = new Normaliser(settings, new AddressBook(leases));
  }
}
