import { expect, test } from "vitest";
import { channelOf } from "./channel-name";

test.each([
  ["store.example/results/hints.txt", "store.example/results/"],
  ["paste.example/x7f", "paste.example/"],
  ["paste.example", "paste.example/"],
  ["wiki.example/cgi-bin/wiki.cgi?id=Notes/Sub", "wiki.example/cgi-bin/wiki.cgi?"],
  ["site.example/wiki/Notes", "site.example/wiki/"],
  ["site.example/wiki/User:A/Notes/2", "site.example/wiki/"],
  ["git.example/team/notes.git/info/refs?service=git-upload-pack", "git.example/team/notes.git/"],
])("%s belongs to %s, and so does that name", (resource, channel) => {
  expect([channelOf(resource), channelOf(channel)]).toEqual([channel, channel]);
});
