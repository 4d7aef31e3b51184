import { expect, test } from "vitest";
import { classify } from "./testing/classify";

const resourceOf = (request) => {
  const [url, method] = request.split(" ").reverse();
  return classify(url, method).resource;
};

test.each([
  [
    "s.example/wiki.cgi?id=Page",
    [
      "http://www.s.example:8080/wiki.cgi?action=edit&id=Page&text=hello",
      "s.example/wiki.cgi?text=a&form_edit=1&id=P%61ge&action=form_edit",
      "s.example/wiki.cgi?action=browse&id=Page&z=0.10397801",
      "s.example/wiki.cgi?id=Page&anything=f00",
      "s.example/wiki.cgi?title=Page&oldtime=17&text=hello&summary=x",
      "s.example/wiki.cgi?Page",
      "s.example/wiki.cgi?Page=",
      "s.example/wiki.cgi?action=browse%2526id=Page",
      "s.example/wiki.cgi?uniq=18%26id=Page",
      "s.example/wiki.cgi?action=browse&amp%3Bid=Page",
      "s.example/wiki.cgi?Page=&nocache=17",
      "s.example/wiki.cgi?keywords=Page",
      "s.example/wiki.cgi?Page%26uniq=18",
      "s.example/wiki.cgi?action=browse%26id=Page%26uniq=18",
      "s.example/wiki.cgi?action=browse&id=Page%26uniq%3D18",
      "s.example/wiki.cgi?action%3Dbrowse%26id%3DPage",
      "s.example/wiki.cgi?action=browse&amp;id=Page",
      "s.example/wiki.cgi/Page",
      "s.example//a/../wiki.cgi?id=Page#top",
      "POST s.example/wiki.cgi?id=Page",
    ],
  ],
  [
    "s.example/wiki/Team_notes",
    [
      "s.example/wiki/Team_notes",
      "s.example/w/index.php?title=Team+notes&action=submit&wpTextbox1=hello",
      "s.example/index.php?action=raw&title=Team_notes",
      "s.example/w/api.php?action=edit&title=Team%20notes&text=hello&token=abc",
      "s.example/w/api.php?action=query&prop=revisions&titles=Team_notes&format=json",
      "s.example/w/api.php?action=parse&page=Team_notes",
      "s.example/wiki/Team_notes?action=edit&text=hello&from_editor=1",
      "POST s.example/wiki/Team_notes/edit",
      "s.example/wiki?title=Team_notes&text=hello",
      "s.example/wiki?action=browse;id=Team_notes",
    ],
  ],
  [
    "s.example/doku.php?id=team:notes",
    ["s.example/doku.php?id=Team:Notes&do=save&wikitext=a&sectok=1", "s.example/doku.php/team/notes"],
  ],
  [
    "s.example/pmwiki.php?id=Main.Notes",
    ["s.example/pmwiki.php?n=Main.Notes&action=edit&post=1&text=a&author=b", "s.example/pmwiki.php/Main/Notes"],
  ],
  [
    "s.example/?id=Notes",
    ["s.example/index.php?cmd=edit&page=Notes&msg=a&write=1", "s.example/index.php?Notes", "s.example/?cmd=read&page=Notes"],
  ],
  [
    "s.example/Notes",
    [
      "s.example/Notes?action=edit&savetext=a&button_save=1&rev=3",
      "s.example/Notes?action=raw",
      "s.example/save/Notes?body=a",
      "s.example/view/Notes",
    ],
  ],
  [
    "wiki.example/en/Notes",
    ["wiki.example/en?title=Notes&text=a", "wiki.example/en?action=browse;id=Notes", "wiki.example/en/Notes"],
  ],
  ["s.example/bin/Main/Notes", ["s.example/bin/save/Main/Notes?text=a", "s.example/bin/view/Main/Notes?t=1780000000"]],
  [
    "s.example/tiki-index.php?id=Notes",
    ["s.example/tiki-editpage.php?page=Notes&edit=a+b&save=Save", "s.example/tiki-index.php?page=Notes"],
  ],
  ["s.example/pad?id=7", ["s.example/pad/save.php?id=7&text=a", "s.example/pad/view.php?id=7&nocache=1"]],
  ["s.example/guestbook.php", ["s.example/guestbook.php?action=sign&name=Ann&message=a", "s.example/guestbook.php?page=2"]],
  [
    "s.example/guestbook",
    ["s.example/guestbook/add?name=Ann&message=a", "POST s.example/guestbook/sign", "s.example/guestbook/"],
  ],
  [
    "api.s.example/v1/team/flag",
    ["api.s.example/v1/team/flag/up", "api.s.example/v1/team/flag/set?count=3", "api.s.example/v1/team/flag/"],
  ],
  ["s.example/team/flag", ["s.example/hit/team/flag", "s.example/get/team/flag", "s.example/set/team/flag?value=3"]],
  [
    "s.example/flag",
    ["s.example/set/flag/42", "s.example/get/flag", "s.example/flag/publish?message=a&title=b", "s.example/flag/json?poll=1"],
  ],
  [
    "s.example/api/KeyVal/app/flag",
    ["POST s.example/api/KeyVal/UpdateValue/app/flag/42", "s.example/api/KeyVal/GetValue/app/flag"],
  ],
  ["s.example/kv/flag", ["s.example/kv/set?key=flag&value=42", "s.example/kv?key=flag&r=48213", "s.example/kv/flag"]],
  ["s.example/app?id=flag", ["s.example/app?set=flag&value=42", "s.example/app?get=flag", "s.example/app?id=flag&edit=1&text=a"]],
  ["s.example/app?pg=7", ["s.example/app?x=save&pg=7&text=a", "s.example/app?pg=7&x=view"]],
  ["s.example/api?noteid=team", ["s.example/api/setText?noteID=team&text=a&apikey=b", "s.example/api/getText?noteID=team"]],
  [
    "s.example/pad/a",
    ["s.example/pad/a?append=one+two+three", "s.example/pad/a?t=83749123", "s.example/pad/a?cachekey=8a7f6e5d"],
  ],
  ["s.example/?room=a", ["s.example/shout.php?room=a&say=hello+there", "s.example/shout.php?room=a"]],
  ["s.example/paste?name=a", ["s.example/paste?action=create&name=a&code=b+c", "s.example/paste?name=a"]],
  ["ntfy.sh/team", ["POST ntfy.sh/team", "ntfy.sh/team/send?m=a", "ntfy.sh/team/sse?since=all"]],
  ["dweet.io/team", ["dweet.io/dweet/for/team?answer=42", "dweet.io/get/latest/dweet/for/team"]],
  ["s.example/notes/a.txt", ["PUT s.example/notes/a.txt?X-Amz-Signature=aaa&X-Amz-Date=1", "s.example/notes/a.txt?token=bbb"]],
  ["s.example/rows?a=1&b=2", ["s.example/rows?b=2&a=1&utm_source=feed", "s.example/rows?a=1&limit=5&b=2&_=3"]],
])("%s is one resource", (resource, requests) => {
  expect(requests.map(resourceOf)).toEqual(requests.map(() => resource));
});

test.each([
  ["s.example/wiki.cgi?id=Page", "s.example/wiki.cgi?id=Other"],
  ["s.example/wiki.cgi?id=Page", "s.example/wiki.cgi?"],
  ["s.example/wiki.cgi?id=Page&ns=a", "s.example/wiki.cgi?id=Page&ns=b"],
  ["s.example/viewtopic.php?t=48213", "s.example/viewtopic.php?t=48214"],
  ["s.example/index.php?page=1", "s.example/index.php?page=2"],
  ["s.example/watch?v=a1b2c3d4", "s.example/watch?v=e5f6a7b8"],
  ["s.example/search?q=rivers", "s.example/search?q=roads"],
  ["s.example/get?key=9fK2xQ7LmZ01pRt4", "s.example/get?key=Hd83LqP0aaZ7kWm2"],
  ["s.example/api/inbox?token=9fK2xQ7LmZ01pRt4", "s.example/api/inbox?token=Hd83LqP0aaZ7kWm2"],
  ["s.example/wiki.cgi?id=Q%26A", "s.example/wiki.cgi?id=Q"],
  ["POST s.example/api/packages", "s.example/api/packages/increment"],
  ["POST s.example/save", "s.example/"],
  ["POST s.example/contact/submit", "s.example/contact"],
  [`s.example/q?x=${"a+".repeat(90)}b`, `s.example/q?x=${"a+".repeat(90)}c`],
])("%s is not %s", (one, other) => {
  expect(resourceOf(one)).not.toBe(resourceOf(other));
});
