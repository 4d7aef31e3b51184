/** Why a request got its access. The set is closed, and no reason quotes the log. */
export const REASONS = {
  plainRead: "A safe method, with no sign of a change in the URL",
  pagePart: "Fetches a script, a style sheet, an image or a font",
  editorOpened: "Opens an editor or a form, and sends no content",
  preview: "Previews content without saving it",
  replay: "Replays an archive's copy, and does not reach the site",
  strippedQuery: "The proxy left the query out of the log",

  verbAndContent: "A verb and content in the query",
  pathVerbAndContent: "A verb in the path and content in the query",
  pathVerbAndValue: "A verb, a key and a value in the path",
  pathVerbAndHiddenQuery: "A saving verb in the path, with a query that the proxy left out of the log",
  wikiSave: "Sends the text of a wiki page",
  guestbookEntry: "Sends a message to a guestbook or a comment form",
  keyAndValue: "Sends a key and a value to a store",
  counter: "Changes a counter",
  removal: "Asks to delete a named item",
  methodOverride: "The query overrides the method with one that writes",
  notification: "Publishes to a notification topic or a chat",
  shortLink: "Creates a short link",
  pad: "Changes a pad or a page through its API",
  document: "Has a viewer keep a document",
  capture: "Has an archive keep a copy of a page",
  formResponse: "Submits a form",
  caught: "A request catcher records every request",

  post: "POST sends data",
  postToPage: "POST saves a page, a file or a key that others can read",
  put: "PUT stores data",
  patch: "PATCH changes data",
  delete: "DELETE removes data",
  otherMethod: "The method is not one of the safe ones",
  gitPush: "A Git push",
  upload: "Uploads a layer, to an address that does not name it",
  publish: "Publishes a package, under a name that the address does not show",

  search: "A POST that only searches or queries",
  graphQl: "A POST to a GraphQL endpoint, taken as a query",
  gitFetch: "A POST that only fetches from Git",
  modelApi: "A POST that only queries a model API",
  audit: "A POST that only audits packages",
  signIn: "A POST that only signs in or gets a token",
  analytics: "An analytics or telemetry beacon",

  tracker: "Background: a request to an advertising or analytics host",
  writeToTracker: "Background: sends data to an advertising or analytics host",
  writeInPageLoad: "Background: a page sent it while loading",

  rejectedCertificate: "The client broke off the TLS handshake, as one does that rejects the proxy's CA",

  siteRule: "A site rule in the configuration",
} as const;

export type Reason = (typeof REASONS)[keyof typeof REASONS];

/** A POST with one of these reasons is a read. */
export const QUERYING_REASONS: ReadonlySet<string> = new Set([
  REASONS.search,
  REASONS.graphQl,
  REASONS.gitFetch,
  REASONS.modelApi,
  REASONS.audit,
  REASONS.signIn,
  REASONS.analytics,
]);

/** The reasons of the writes that a page sent by itself. They are stored as reads, but read nothing. */
export const BACKGROUND_WRITE_REASONS: readonly string[] = [REASONS.writeToTracker, REASONS.writeInPageLoad];

export function isBackgroundWrite({ accessReason }: { accessReason: string }): boolean {
  return BACKGROUND_WRITE_REASONS.includes(accessReason);
}

/** Whether a write leaves its content at its own resource. The others go to a handler, which users share without meeting. */
export function storesAtItsAddress({ method, accessReason }: { method: string | null; accessReason: string }): boolean {
  if (method?.toUpperCase() !== "POST") return accessReason !== REASONS.upload && accessReason !== REASONS.publish;
  return accessReason === REASONS.postToPage || accessReason === REASONS.gitPush;
}
