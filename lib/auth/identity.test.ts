import { expect, test } from "vitest";
import { sealIdentity, unsealIdentity } from "./identity";

const identity = { name: "Zoë on call", role: "reviewer", named: true };

test("an identity survives the header", () => {
  expect(unsealIdentity(sealIdentity(identity, "key"), "key")).toEqual(identity);
});

test.each(["kex", "ke", "keys", ""])("one sealed with %j is nobody", (guess) => {
  expect(unsealIdentity(sealIdentity(identity, guess), "key")).toBeNull();
});

test("without a key, every header is nobody", () => {
  expect(unsealIdentity(sealIdentity(identity, "undefined"), undefined)).toBeNull();
  expect(unsealIdentity(sealIdentity(identity, ""), "")).toBeNull();
});
