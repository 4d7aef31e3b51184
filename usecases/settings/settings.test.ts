import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../db/testing/temporary-folder";
import { closeWorkspace, openServerWorkspace, withAdoptedSettings, withLatestSettings, withWorkspace } from "../workspace";
import { settingsHistory } from "./settings";

const TUNNEL = "services: [{ domain: Board.example, category: tunnel }]\n";

function database() {
  const folder = temporaryFolder();
  const db = join(folder, "test.db");
  const said = [];
  const optionsWith = (yaml) => {
    if (yaml === undefined) return { db };
    writeFileSync(join(folder, "config.yaml"), yaml);
    return { db, config: join(folder, "config.yaml") };
  };
  return {
    db,
    said,
    optionsWith,
    write: (yaml) =>
      withAdoptedSettings(
        optionsWith(yaml),
        (message) => said.push(message),
        async (workspace) => workspace,
      ),
    read: (yaml) => withWorkspace(optionsWith(yaml), async (workspace) => workspace),
  };
}

test("a file's analysis settings become a version, which holds without the file", async () => {
  const { write, read, said } = database();
  expect((await write()).settingsVersion).toBe(0);
  const adopted = await write(`${TUNNEL}detection: { learning_days: 3 }`);
  expect(said).toEqual([expect.stringMatching(/as settings version 1\. Changed: services, detection\.$/)]);
  for (const later of [await write(), await read()])
    expect(later).toMatchObject({ settings: adopted.settings, settingsVersion: 1 });
  expect(adopted.settings.services).toEqual([{ domain: "board.example", category: "tunnel" }]);
});

test("only a change in the analysis settings makes a version, and defaults are not stored", async () => {
  const { write, optionsWith } = database();
  expect((await write("retention: { days: 30 }")).settingsVersion).toBe(0);
  await write(TUNNEL);
  expect((await write(`# again\n${TUNNEL}runs: { header: X-Run-Id }`)).settingsVersion).toBe(1);
  await write("");
  const history = await withWorkspace(optionsWith(), async ({ db }) => settingsHistory(db));
  expect(history.map(({ settings }) => Object.keys(settings))).toEqual([["services"], []]);
});

test("a command that only reads uses its file, and stores nothing", async () => {
  const { write, read } = database();
  await write(TUNNEL);
  expect((await read("policy: { relied_on_days: 2 }")).settings.policy.relied_on_days).toBe(2);
  expect(await read()).toMatchObject({ settingsVersion: 1, settings: { policy: { relied_on_days: 7 } } });
});

test("secrets and server settings are never stored", async () => {
  const { write, read, db } = database();
  await write(`${TUNNEL}
runs: { viewer_url: "https://viewer.example/?key=MADEUP" }
retention: { days: 30 }
notifications: { webhooks: [{ name: a, url: "https://hook.example/MADEUP", secret: MADEUP-MADEUP-MADEUP }] }
clickhouse: { url: "http://user:MADEUP@127.0.0.1:1" }`);
  expect(readFileSync(db, "latin1")).not.toContain("MADEUP");
  expect((await read()).settings.retention).toEqual({});
});

test("without ClickHouse's address, its database is neither written nor taken for empty", async () => {
  const { write, read } = database();
  await write('clickhouse: { url: "http://127.0.0.1:1" }');
  await expect(write()).rejects.toThrow("events are in ClickHouse");
  await expect((await read()).store.days()).rejects.toThrow("events are in ClickHouse");
  await write("");
  await expect(write()).resolves.toBeDefined();
});

test("a running server takes up a version that another process adopts, and keeps its own settings", async () => {
  const { write, optionsWith } = database();
  const server = await openServerWorkspace(optionsWith("retention: { days: 30 }"));
  expect(withLatestSettings(server)).toBe(server);
  await write(TUNNEL);
  expect(withLatestSettings(server)).toMatchObject({
    settingsVersion: 1,
    settings: { services: [{ category: "tunnel" }], retention: { days: 30 } },
  });
  await closeWorkspace(server);
});
