// Imported before all else, so that the thread that reads a large log loads its code while this one loads the command line's.
import { statSync } from "node:fs";
import { isWorthAThread, startReaderEarly } from "../ingest/read/start-reader";
import { tuneProcess } from "../ingest/tune-process";

function namesLargeFile(argument: string): boolean {
  try {
    return isWorthAThread(statSync(argument).size);
  } catch {
    return false;
  }
}

const [command, ...rest] = process.argv.slice(2);
if (command === "ingest" && !rest.includes("--follow") && rest.some(namesLargeFile)) {
  tuneProcess();
  startReaderEarly();
}
