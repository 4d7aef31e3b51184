import { describeEventStore } from "../testing/store-contract";
import { testWorkspace } from "../testing/workspace";

describeEventStore("the SQLite event store", () => testWorkspace().store, { queries: 800 });
