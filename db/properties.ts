import { eq } from "drizzle-orm";
import type { Database } from "./database";
import { properties } from "./schema/properties";

export function holdsSyntheticData(db: Database): boolean {
  return db.select().from(properties).where(eq(properties.name, "synthetic")).get()?.value === "true";
}
