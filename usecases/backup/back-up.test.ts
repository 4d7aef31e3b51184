import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../db/database";
import { writeSnapshot } from "../../db/snapshot";
import { temporaryFolder } from "../../db/testing/temporary-folder";
import { SignIns } from "../auth/sign-in";
import { createToken, hasValidToken, listTokens, revokeToken } from "../auth/tokens";
import { backUp } from "./back-up";

const tokenFor = (name) => ({ name, role: "reviewer", createdMs: 0, expiresMs: null });

function open(path) {
  const tokens = { db: openDatabase(path) };
  onTestFinished(() => void tokens.db.$client.close());
  const signIns = new SignIns(tokens, null);
  return { ...tokens, signIns, holder: (token) => signIns.holderOfToken(token, 0)?.name ?? null };
}

/** Two tokens are backed up, and then one is revoked. */
function backUpThenRevoke(copy = (path, backup) => backUp(path, backup, 0)) {
  const folder = temporaryFolder();
  const [path, backup] = [join(folder, "live.db"), join(folder, "backup.db")];
  const live = open(path);
  const [kept, revoked] = ["kept", "revoked"].map((name) => createToken(live, tokenFor(name)));
  const session = live.signIns.startSession(live.signIns.holderOfToken(revoked, 0), { fromMs: 0, toMs: 1000 });
  copy(path, backup);
  revokeToken(live, "revoked");
  live.db.$client.close();
  return { folder, path, backup, kept, revoked, session };
}

test.each([
  ["a backup", undefined],
  ["any other copy", (path, backup) => writeSnapshot(path, backup)],
])("%s, restored in place, keeps valid tokens and revives no revoked one", (_, copy) => {
  const { path, backup, kept, revoked, session } = backUpThenRevoke(copy);
  copyFileSync(backup, path);
  const restored = open(path);
  expect([restored.holder(kept), restored.holder(revoked)]).toEqual(["kept", null]);
  expect(restored.signIns.holderOfSession(session, 0)).toBeNull();
  expect(listTokens(restored).map(({ name }) => name)).toEqual(["kept"]);
  expect(restored.holder(createToken(restored, tokenFor("revoked")))).toBe("revoked");
});

test("restored where revocations are not known, no token works until it is made again, even after another backup", () => {
  const { folder, backup, kept, revoked } = backUpThenRevoke();
  const path = join(folder, "elsewhere.db");
  copyFileSync(backup, path);
  const restored = open(path);
  expect([restored.holder(kept), restored.holder(revoked), hasValidToken(restored, 0)]).toEqual([null, null, false]);
  expect(listTokens(restored)).toMatchObject([{ unconfirmed: true }, { unconfirmed: true }]);

  const renewed = createToken(restored, tokenFor("kept"));
  const second = backUp(path, folder, 0);
  restored.db.$client.close();
  copyFileSync(second, path);
  const again = open(path);
  expect([again.holder(renewed), again.holder(revoked)]).toEqual(["kept", null]);
});
