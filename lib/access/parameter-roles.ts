import { words } from "./words";

/** What a query parameter is for, going by its name alone. */
const NAMES_BY_ROLE = {
  /** Its value is a verb. */
  action: `action do cmd command op operation act mode method func function fn verb plugin _method x-http-method-override
    wiki_action todo`,
  /** The name of a form's button, sent when it is pressed. */
  button: `save submit write publish store sign send append form_edit button_save wpsave do[save] edit[save] postedit
    saveandcontinue action_save action_saveandcontinue btnsave btnsubmit savepage _submit`,
  /** A verb whose value is either a switch, as in `edit=1`, or the name of the thing, as in `edit=FrontPage`. */
  verb: "edit set put update add create post get view show read load",
  /** Asks to see the text rather than to save it. */
  preview: "preview wppreview wpdiff button_preview do[preview] edit[preview] action_preview dry_run dryrun cancel button_cancel",
  /** The text field of one wiki engine's editor. Nothing else uses these names. */
  wikiText: `wptextbox1 savetext wikitext editcontent aftertext appendtext prependtext _editedtext edit[content] content[text]
    pagetext page_text pagecontent page_content newtext new_text newcontent new_content edittext mymsg api_paste_code`,
  text: "text txt content contents body data payload note notes paste markdown source_text blob",
  message: "message msg comment entry shout reply comment_text commenttext",
  value: "value val amount newvalue new_value",
  /** Names a page or a record. */
  page: "id pagename page_name page title titles n wakka mypage topic article doc document slug pageid page_id",
  /** Names a record in a store, or else is an API key. */
  key: "key k",
  /** Names a record, or else the person who signs a message. */
  name: "name",
  /** Says which collection the page belongs to. */
  scope: `ns namespace wiki web group space book board forum thread channel room bucket db database table collection project
    repo site app file filename path counter list tid fid gid`,
  /** Describes an edit or its author. */
  byline: "author nick nickname username user email mail from homepage website subject tags priority",
  credential: "token access_token auth_token api_key apikey api-key api_token auth secret",
  /** Changes how the resource is shown, edited or signed, but not which one it is. */
  incidental: `_ __ cb nocache no_cache no-cache cache cachebust cachebuster cache_bust cache_buster cache-buster bust buster
    rand random rnd nonce uniq unique ts timestamp _t _ts _cb _r _dc dummy nc fresh refresh reload purge
    format formatversion output outputformat callback jsonp pretty raw plain print printable skin useskin uselang embed download
    rev revision rvprop rvslots rvlimit prop oldid diff diffrevision version oldtime oldconflict basetime basetimestamp
    starttimestamp baserevid wpedittime wpstarttime edittime digest ticket editor section summary wpsummary csum minor
    wpminoredit recent_edit bot createonly nocreate redirect redirects encode_hint notimestamp original utf8
    limit offset per_page perpage pagesize page_size sort order orderby since last poll wait timeout ttl expires expiry expire
    ref referrer referer fbclid gclid msclkid mc_cid mc_eid
    sid sessionid session_id session phpsessid jsessionid csrf csrf_token csrftoken _csrf _token sectok wpedittoken edittoken
    authenticity_token form_token __form_token password passwd pass pwd pw
    sig signature x-id awsaccesskeyid googleaccessid key-pair-id policy se sp sv sr spr skoid sktid skt ske sks skv`,
} as const;

export type Role = keyof typeof NAMES_BY_ROLE | "unknown";

const ROLES = new Map(
  Object.entries(NAMES_BY_ROLE).flatMap(([role, names]) => words(names).map((name) => [name, role as Role] as const)),
);
const INCIDENTAL_PREFIX = /^(?:utm_|x-amz-|x-goog-|response-content-)/;

export function roleOf(name: string): Role {
  return ROLES.get(name) ?? (name.length > 4 && INCIDENTAL_PREFIX.test(name) ? "incidental" : "unknown");
}

export function isContent(role: Role): boolean {
  return role === "text" || role === "message" || role === "value" || role === "wikiText";
}
