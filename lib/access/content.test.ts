import { expect, it } from "vitest";
import { anEvent } from "../event/testing/events";
import { contentOf, contentOfBody, MAX_CONTENT_BYTES } from "./content";

const written = (url: string, relayTarget: string | null = null) =>
  contentOf(anEvent({ url, host: new URL(url).hostname, access: "likely_write", relayTarget }));

it("decodes the text of a write by GET, wherever the URL has it", () => {
  const save = "https://wiki.example/w.pl?action=save&id=A&text=caf%C3%A9+at+9%26later";
  expect(written(save)).toBe("café at 9&later");
  expect(written(`https://reader.example/?url=${encodeURIComponent(save)}`, "wiki.example")).toBe("café at 9&later");
  expect(written("https://kv.example/api/set/answer/forty%20two")).toBe("forty two");
  expect(written("https://count.example/hit/team/done")).toBeNull();
  expect(contentOf(anEvent({ url: "https://find.example/?text=cats", access: "read" }))).toBeNull();
});

it("masks secrets in a body, and cuts it between characters", () => {
  expect(contentOfBody("note=two+words&password=hunter2hunter2")).toMatch(/^note=two words&password=(?!hunter)/);
  expect(contentOfBody('{"sum": "1+1", "password": "hunter2hunter2"}')).toMatch(/"1\+1", "password": "(?!hunter)/);
  expect(contentOfBody(`a${"😀".repeat(5000)}`)).toBe(`a${"😀".repeat(MAX_CONTENT_BYTES / 4 - 1)}`);
});
