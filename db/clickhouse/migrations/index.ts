import { initial } from "./0001-initial";
import { destinations } from "./0002-destinations";
import type { Migration } from "./schema-editor";

/** A database's version is the number of these that it has had. Never edit a released one, or let it depend on today's tables. */
export const MIGRATIONS: readonly Migration[] = [initial, destinations];
