import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import Sqlite from "better-sqlite3";

/** About as long as two batches take to store. */
const INTERVAL_MS = 200;

const sqlite = new Sqlite(workerData as string, { fileMustExist: true });
sqlite.pragma("synchronous = NORMAL");
const timer = setInterval(() => sqlite.pragma("wal_checkpoint(PASSIVE)"), INTERVAL_MS);

(parentPort as MessagePort).once("message", () => {
  clearInterval(timer);
  sqlite.close();
});
