import { cookies, headers } from "next/headers";
import { IDENTITY_HEADER, type Identity, LOCAL_OPERATOR, unsealIdentity } from "../lib/auth/identity";
import { NAME_COOKIE, statedName } from "../lib/triage/stated-name";

export type { Identity };

export async function currentIdentity(): Promise<Identity> {
  const identity = await admitted();
  if (identity.named) return identity;
  return { ...identity, name: statedName((await cookies()).get(NAME_COOKIE)?.value) ?? identity.name };
}

/** Whom the gate in front of Next let in. A production build that is served without that gate knows nobody. */
async function admitted(): Promise<Identity> {
  const identity = unsealIdentity((await headers()).get(IDENTITY_HEADER), process.env.EGRESSCOPE_GATE_KEY);
  if (identity) return identity;
  if (process.env.NODE_ENV === "development") return LOCAL_OPERATOR;
  throw new Error("This request did not pass the gate. Start the dashboard with `egresscope serve`.");
}

/** The first call of every server action. Throws unless the caller may change things, and gives the name to record. */
export async function requireReviewer(): Promise<string> {
  const { name, role } = await currentIdentity();
  if (role !== "reviewer") throw new Error(`${name} is a viewer, and only a reviewer can make changes.`);
  return name;
}
