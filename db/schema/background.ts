import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** The resources of background writes, so that a read on any later day finds them without a search of the events. */
export const backgroundResources = sqliteTable(
  "background_resources",
  {
    destination: text("destination").notNull(),
    resourceHash: integer("resource_hash").notNull(),
    firstMs: integer("first_ms").notNull(),
    /** The run that made all of these writes. Null where there are several, or the log names none. */
    soleRun: text("sole_run"),
    isReadBack: integer("is_read_back", { mode: "boolean" }).notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.destination, table.resourceHash] })],
);
