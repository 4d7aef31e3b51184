// How particular services and programs lay out their addresses, where the general rules would misread them. Adding a service is one
// entry here and one row in conventions.test.ts.
//
// A repository's resource ends in `.git`, and a package's or an image's in a slash. That makes each a channel of its own.
import { REASONS, type Reason } from "./reasons";

/** One form of address. All its path segments are names, and a GET only reads, unless it says otherwise. */
export interface Route {
  /** For the path without empty segments, and so without a final slash. */
  path: RegExp;
  /** Parameters that must be there, by their names in lower case, each with a pattern for its decoded value. */
  query?: Record<string, RegExp>;
  /** Why a GET writes. A group named `verb` is the segment that marks it. */
  get?: Reason;
  /** What a POST does, if it is no ordinary one. */
  post?: Reason;
  /** What a PUT does, if it does not store at this address. */
  put?: Reason;
  /** With `{group}` for the named groups of all patterns. It is on the request's host if it starts with a slash. */
  resource?: string;
}

export interface Convention {
  /** Left out for a program or a protocol that anyone can host. */
  hosts?: RegExp;
  /** The service ignores letter case in its names. */
  ignoresCase?: true;
  /** The first that fits decides. */
  routes: Route[];
}

const pattern = (...source: Parameters<typeof String.raw>) => new RegExp(String.raw(...source));
const SOME = /./;
const NAMES: Route = { path: /^/ };
const saves = { post: REASONS.postToPage };

const REPO = String.raw`(?<repo>[^/]+/[^/]+?)(?:\.git)?`;
/** The parts of a repository's API, alike on GitHub and Gitea, that hold its files and their history. */
const CODE_API = "(?:contents|git|raw|media|readme|commits|branches|tags|compare|merges|tarball|zipball|archive)";
const NPM_PACKAGE = "(?<name>(?:@[^/]+/)?[^/@-][^/@]*)";
/** A short link, given whole or by its name. */
const LINK_NAME = /(?<name>[^/]+)$/;
const LONG_URL = /(?<url>.+)/;

/** Git's HTTP protocol and Git LFS. */
function gitRoutes(repository: string, resource: string): Route[] {
  return [
    { path: pattern`^/${repository}/git-receive-pack$`, post: REASONS.gitPush, resource },
    { path: pattern`^/${repository}/(?:git-upload-pack|info/refs|info/lfs/objects/batch)$`, post: REASONS.gitFetch, resource },
  ];
}

/** A request that makes a short link, under the name in `alias` or else under one that the service chooses. */
function shortening(path: RegExp, url: string, alias: string, query: Route["query"] = {}, folder = ""): Route[] {
  const route = { path, get: REASONS.shortLink };
  return [
    { ...route, ...saves, query: { ...query, [url]: SOME, [alias]: LINK_NAME }, resource: `${folder}/{name}` },
    { ...route, query: { ...query, [url]: LONG_URL }, resource: `${folder}/?url={url}` },
  ];
}

export const CONVENTIONS = {
  // Code and data sets

  GitHub: {
    hosts: /^(?:www\.)?github\.com$/,
    ignoresCase: true,
    routes: [
      ...gitRoutes(REPO, "/{repo}.git"),
      { path: pattern`^/${REPO}/(?:issues|pull)(?<item>/\d+)?(?:/(?:files|commits))?$`, resource: "/{repo}.git/issues{item}" },
      { path: /^\/login\/(?:oauth\/access_token|device\/code)$/, post: REASONS.signIn },
      { path: /^\/(?:login|orgs|users|settings|topics|search|sessions|features|marketplace|sponsors)\// },
      {
        path: pattern`^/${REPO}(?:/(?:tree|blob|raw|blame|commits?|archive|zipball|tarball)(?:/.*)?)?$`,
        resource: "/{repo}.git",
      },
      NAMES,
    ],
  },
  "GitHub's API": {
    hosts: /^api\.github\.com$/,
    ignoresCase: true,
    routes: [
      { path: pattern`^/repos/${REPO}(?:/${CODE_API}(?:/.*)?)?$`, ...saves, resource: "github.com/{repo}.git" },
      {
        path: pattern`^/repos/${REPO}/(?:issues|pulls)(?<item>/\d+)?(?:/(?:comments|reviews))?$`,
        ...saves,
        resource: "github.com/{repo}.git/issues{item}",
      },
      { path: /^\/gists\/(?<id>[\da-f]{20,})(?:\/comments)?$/, ...saves, resource: "gist.github.com/{id}" },
      { path: /^\/(?:repos|users|orgs)\// },
    ],
  },
  "GitHub's files": {
    hosts: /^(?:raw\.githubusercontent|raw\.github|codeload\.github)\.com$/,
    ignoresCase: true,
    routes: [{ path: pattern`^/${REPO}/`, resource: "github.com/{repo}.git" }],
  },
  "GitHub Gist": {
    hosts: /^gist\.github(?:usercontent)?\.com$/,
    routes: [
      ...gitRoutes(String.raw`(?:[^/]+/)?(?<id>[\da-f]{20,})(?:\.git)?`, "gist.github.com/{id}"),
      { path: /^(?:\/[^/]+)?\/(?<id>[\da-f]{20,})(?:\/|$)/, resource: "gist.github.com/{id}" },
    ],
  },
  "Hugging Face": {
    hosts: /^(?:huggingface|hf)\.co$/,
    ignoresCase: true,
    routes: [
      { path: /^\/api\/.+\/(?:paths-info|preupload)\/[^/]+$/, post: REASONS.search },
      {
        path: pattern`^/api/(?:models/|(?<type>datasets/|spaces/))${REPO}(?:/(?:commit|commits|tree|revision|refs|branch|tag|parquet)(?:/.*)?)?$`,
        ...saves,
        resource: "huggingface.co/{type}{repo}.git",
      },
      { path: /^\/(?:api\/(?:models|datasets|spaces)|docs|blog|papers|collections|learn)\// },
      ...gitRoutes(`(?<type>datasets/|spaces/)?${REPO}`, "huggingface.co/{type}{repo}.git"),
      {
        path: pattern`^/(?!api/|oauth/)(?<type>datasets/|spaces/)?${REPO}(?:/(?:resolve|raw|blob|tree|commits?|viewer)(?:/.*)?)?$`,
        resource: "huggingface.co/{type}{repo}.git",
      },
    ],
  },
  "Hugging Face's viewer": {
    hosts: /^datasets-server\.huggingface\.co$/,
    ignoresCase: true,
    routes: [{ path: /^/, query: { dataset: /(?<repo>.+)/ }, resource: "huggingface.co/datasets/{repo}.git" }],
  },
  Bitbucket: {
    hosts: /^(?:api\.)?bitbucket\.org$/,
    ignoresCase: true,
    routes: [
      { path: pattern`^/2\.0/repositories/${REPO}/src(?:/|$)`, ...saves, resource: "bitbucket.org/{repo}.git" },
      { path: pattern`^/${REPO}/(?:src|raw|get)(?:/|$)`, resource: "/{repo}.git" },
    ],
  },
  GitLab: {
    routes: [
      { path: /^\/api\/v4\/projects\/(?<repo>.+?)\/repository\//, ...saves, resource: "/{repo}.git" },
      { path: /^\/(?<repo>.+?)\/-\/(?:raw|blob|tree|archive|commits?)\//, resource: "/{repo}.git" },
    ],
  },
  "Gitea, Forgejo and GitHub Enterprise": {
    routes: [
      { path: pattern`^/api/v[13]/repos/${REPO}/${CODE_API}(?:/|$)`, ...saves, resource: "/{repo}.git" },
      { path: pattern`^/${REPO}/(?:src|raw|media)/(?:branch|commit|tag)/`, resource: "/{repo}.git" },
    ],
  },
  Git: { routes: gitRoutes(String.raw`(?<repo>.+?)(?:\.git)?`, "/{repo}.git") },

  // Packages

  npm: {
    hosts: /^registry\.(?:npmjs\.(?:org|com)|yarnpkg\.com)$/,
    routes: [{ path: pattern`^(?:/-/package)?/${NPM_PACKAGE}(?:/|$)`, resource: "registry.npmjs.org/{name}/" }],
  },
  "npm's site and its CDNs": {
    hosts: /^(?:(?:www\.)?npmjs\.com|unpkg\.com|cdn\.jsdelivr\.net)$/,
    routes: [
      { path: pattern`^/gh/${REPO}(?:@[^/]*)?/`, resource: "github.com/{repo}.git" },
      { path: pattern`^(?:/package|/npm)?/${NPM_PACKAGE}(?:[/@]|$)`, resource: "registry.npmjs.org/{name}/" },
    ],
  },
  "An npm registry": { routes: [{ path: /^(?<name>\/.+?)\/-\/(?:@[^/]+\/)?[^/]+\.tgz$/, resource: "{name}" }] },
  "A container registry": {
    routes: [
      // Layers are uploaded first. Only the manifest makes them an image that another run can pull.
      { path: /^\/v2\/(?<name>.+)\/(?:manifests\/[^/]+|tags\/list)$/, resource: "/v2/{name}/" },
      { path: /^\/v2\/.+\/blobs\/(?:sha256:|uploads)/, put: REASONS.upload, post: REASONS.upload },
    ],
  },
  "A Go module proxy": { routes: [{ path: /\/@(?:v\/[^/]+|latest)$/ }] },
  // These take a new package at one address for all, with its name in the body.
  PyPI: {
    hosts: /^(?:(?:upload|test)\.)?pypi\.org$|^files\.pythonhosted\.org$/,
    ignoresCase: true,
    routes: [
      { path: /^\/legacy$/, post: REASONS.upload },
      { path: /^\/(?:simple|project|pypi)\/(?<name>[^/]+)/, resource: "/project/{name}/" },
      NAMES,
    ],
  },
  "crates.io": {
    hosts: /^(?:(?:static|index)\.)?crates\.io$/,
    ignoresCase: true,
    routes: [
      { path: /^\/api\/v1\/crates\/new$/, put: REASONS.upload },
      { path: /^(?:\/api\/v1)?\/crates\/(?<name>[^/]+)/, resource: "crates.io/crates/{name}/" },
      NAMES,
    ],
  },
  RubyGems: { hosts: /^(?:index\.)?rubygems\.org$/, routes: [{ path: /^\/api\/v1\/gems$/, post: REASONS.upload }, NAMES] },
  NuGet: { hosts: /^(?:www|api)\.nuget\.org$/, routes: [{ path: /^\/api\/v2\/package$/, put: REASONS.upload }, NAMES] },

  // Object stores. Their queries sign a request or choose a part, and never name the object.

  "Amazon S3": {
    hosts: /^(?<bucket>.+)\.s3(?:[.-][\w-]+){0,2}\.amazonaws\.com$/,
    routes: [{ path: /^\/(?<key>.+)/, ...saves, resource: "{bucket}.s3.amazonaws.com/{key}" }],
  },
  "Amazon S3, with the bucket in the path": {
    hosts: /^s3(?:[.-][\w-]+){0,2}\.amazonaws\.com$/,
    routes: [{ path: /^\/(?<bucket>[^/]+)\/(?<key>.+)/, ...saves, resource: "{bucket}.s3.amazonaws.com/{key}" }],
  },
  "Google Cloud Storage": {
    hosts: /^storage\.(?:googleapis|cloud\.google)\.com$/,
    routes: [
      {
        path: /^\/upload\/storage\/v1\/b\/(?<bucket>[^/]+)\/o$/,
        query: { name: /(?<key>.+)/ },
        ...saves,
        resource: "storage.googleapis.com/{bucket}/{key}",
      },
      {
        path: /^(?:\/download)?\/storage\/v1\/b\/(?<bucket>[^/]+)\/o\/(?<key>.+)/,
        resource: "storage.googleapis.com/{bucket}/{key}",
      },
      {
        path: /^\/(?!(?:upload\/|batch\/)?storage\/)(?<object>[^/]+\/.+)/,
        ...saves,
        resource: "storage.googleapis.com/{object}",
      },
    ],
  },
  "Google Cloud Storage, with the bucket in the host": {
    hosts: /^(?<bucket>.+)\.storage\.googleapis\.com$/,
    routes: [{ path: /^\/(?<key>.+)/, ...saves, resource: "storage.googleapis.com/{bucket}/{key}" }],
  },
  "Azure Blob Storage": {
    hosts: /\.blob\.core\.windows\.net$/,
    routes: [{ path: /^(?<object>\/[^/]+\/.+)/, resource: "{object}" }],
  },
  "A presigned URL": {
    routes: ["x-amz-signature", "x-goog-signature", "awsaccesskeyid"].map((signature) => ({
      path: /^(?<object>\/.+)/,
      query: { [signature]: SOME },
      ...saves,
      resource: "{object}",
    })),
  },

  // Pads and pastes

  Etherpad: {
    routes: [
      {
        path: /^(?<root>.*)\/api\/[\d.]+\/(?<verb>(?:set|append)(?:Text|HTML|ChatMessage)|(?:create|delete)Pad|restoreRevision)$/,
        query: { padid: /(?<pad>.+)/ },
        get: REASONS.pad,
        ...saves,
        resource: "{root}/p/{pad}",
      },
      {
        path: /^(?<root>.*)\/api\/[\d.]+\/(?:get|list)\w+$/,
        query: { padid: /(?<pad>.+)/ },
        post: REASONS.search,
        resource: "{root}/p/{pad}",
      },
      { path: /^(?<pad>.*\/p\/[^/]+)\/(?:(?:\d+\/)?export\/\w+|timeslider|import)$/, ...saves, resource: "{pad}" },
    ],
  },
  HedgeDoc: {
    hosts: /^(?:hackmd\.io$|(?:demo\.)?(?:hedgedoc|codimd|hackmd|md|pad)\.)/,
    routes: [
      { path: /^\/new\/(?<note>[^/]+)$/, ...saves, resource: "/{note}" },
      { path: /^\/(?!p\/)(?<note>[^/]+)\/(?:download|publish|slide|info|revision(?:\/\d+)?)$/, resource: "/{note}" },
    ],
  },
  Dontpad: {
    hosts: /^(?:api\.|www\.)?dontpad\.com$/,
    routes: [{ path: /^\/(?<pad>.+?)(?:\.body\.json)?$/, ...saves, resource: "dontpad.com/{pad}" }],
  },
  Rentry: {
    hosts: /^rentry\.(?:co|org)$/,
    ignoresCase: true,
    routes: [
      { path: /^\/api\/edit\/(?<page>[^/]+)$/, ...saves, resource: "rentry.co/{page}" },
      { path: /^\/api\/(?:raw|fetch)\/(?<page>[^/]+)$/, post: REASONS.search, resource: "rentry.co/{page}" },
      { path: /^\/(?!api\/)(?<page>[^/]+)(?:\/raw|\/edit)?$/, ...saves, resource: "rentry.co/{page}" },
    ],
  },
  Telegraph: {
    hosts: /^api\.telegra\.ph$/,
    routes: [
      { path: /^\/(?<verb>editPage)\/(?<page>[^/]+)$/, get: REASONS.pad, ...saves, resource: "telegra.ph/{page}" },
      { path: /^\/getPage\/(?<page>[^/]+)$/, post: REASONS.search, resource: "telegra.ph/{page}" },
    ],
  },
  TextDB: {
    hosts: /^(?:api\.)?textdb\.online$/,
    routes: [
      {
        path: /^\/(?<verb>update)$/,
        query: { key: /(?<key>.+)/ },
        get: REASONS.keyAndValue,
        ...saves,
        resource: "textdb.online/{key}",
      },
    ],
  },
  "JSON Hero": {
    hosts: /^jsonhero\.io$/,
    routes: ["url", "j"].map((source) => ({
      path: /^\/(?<verb>new)$/,
      query: { [source]: /(?<source>.+)/ },
      get: REASONS.document,
      resource: `/new?${source}={source}`,
    })),
  },

  // Link shorteners

  YOURLS: {
    routes: [
      ...shortening(/^(?<root>.*)\/yourls-api\.php$/, "url", "keyword", { action: /^shorturl$/ }, "{root}"),
      ...shortening(/^(?<root>.*)\/admin\/admin-ajax\.php$/, "url", "keyword", { action: /^add$/ }, "{root}"),
      // The bookmarklet.
      {
        path: /^(?<root>.*)\/admin(?:\/index\.php)?$/,
        query: { u: /^https?:/, k: LINK_NAME },
        get: REASONS.shortLink,
        resource: "{root}/{name}",
      },
      { path: /^(?<root>.*)\/yourls-api\.php$/, query: { shorturl: LINK_NAME }, post: REASONS.search, resource: "{root}/{name}" },
      { path: /^\/(?<name>[\w-]+)\+$/, resource: "/{name}" },
    ],
  },
  Polr: { routes: shortening(/^\/api\/v2\/action\/(?<verb>shorten)$/, "url", "custom_ending") },
  "is.gd": {
    hosts: /^(?:is|v)\.gd$/,
    routes: [
      ...shortening(/^\/(?<verb>create\.php)$/, "url", "shorturl"),
      { path: /^\/forward\.php$/, query: { shorturl: LINK_NAME }, resource: "/{name}" },
    ],
  },
  "da.gd": { hosts: /^da\.gd$/, routes: shortening(/^\/(?<verb>s|shorten)$/, "url", "shorturl") },
  TinyURL: { hosts: /^(?:www\.)?tinyurl\.com$/, routes: shortening(/^\/(?<verb>(?:api-)?create\.php)$/, "url", "alias") },
  "clck.ru": { hosts: /^clck\.ru$/, routes: shortening(/^\/(?<verb>--)$/, "url", "alias") },
  Cuttly: { hosts: /^cutt\.ly$/, routes: shortening(/^\/api\/api\.php$/, "short", "name") },
  "Any other shortener": { routes: shortening(/\/(?<verb>shorten)(?:\.php)?$/, "url", "alias") },

  // Topics, chats and hooks

  ntfy: {
    hosts: /(?:^|\.)ntfy\./,
    routes: [
      { path: /^\/(?<topic>[\w-]+)\/(?<verb>publish|send|trigger)$/, get: REASONS.notification, ...saves, resource: "/{topic}" },
      { path: /^\/(?<topic>[\w-]+)(?:\/(?:json|sse|raw|ws))?$/, ...saves, resource: "/{topic}" },
    ],
  },
  dweet: {
    hosts: /(?:^|\.)dweet\w*\./,
    routes: [
      {
        path: /^\/(?<verb>dweet)\/(?:quietly\/)?for\/(?<thing>[^/]+)$/,
        get: REASONS.notification,
        ...saves,
        resource: "/{thing}",
      },
      {
        path: /^\/(?:get\/(?:latest\/dweet|dweets)\/for|listen\/for\/dweets\/from|follow)\/(?<thing>[^/]+)$/,
        resource: "/{thing}",
      },
    ],
  },
  patchbay: { hosts: /(?:^|\.)patchbay\./, routes: [{ path: /^(?<topic>\/.+)/, ...saves, resource: "{topic}" }] },
  Telegram: {
    hosts: /^api\.telegram\.org$/,
    routes: [
      {
        path: /^\/(?<bot>bot[^/]+)\/(?<verb>(?:send|edit|forward|copy|delete|set|pin)\w+)$/i,
        get: REASONS.notification,
        ...saves,
        resource: "/{bot}",
      },
      { path: /^\/(?<bot>bot[^/]+)\/get(?:Updates|Chat|My\w+)$/i, post: REASONS.search, resource: "/{bot}" },
      { path: /^\/bot[^/]+\/get\w+$/i, post: REASONS.search },
    ],
  },
  IFTTT: {
    hosts: /^maker\.ifttt\.com$/,
    routes: [{ path: /^(?<hook>\/(?<verb>trigger)\/.+)/, get: REASONS.notification, resource: "{hook}" }],
  },
  Zapier: {
    hosts: /^hooks\.zapier\.com$/,
    routes: [{ path: /^(?<hook>\/hooks\/(?<verb>catch)\/.+)/, get: REASONS.notification, resource: "{hook}" }],
  },
  Bark: {
    hosts: /^api\.day\.app$/,
    routes: [{ path: /^\/(?<device>[^/]+)\/./, get: REASONS.notification, resource: "/{device}" }],
  },
  Healthchecks: {
    hosts: /^hc-ping\.com$/,
    routes: [{ path: /^\/(?<check>[^/]+)/, get: REASONS.notification, resource: "/{check}" }],
  },
  ThingSpeak: {
    hosts: /^api\.thingspeak\.com$/,
    routes: ["api_key", "key"].map((name) => ({
      path: /^\/(?<verb>update(?:\.json)?)$/,
      query: { [name]: /(?<key>.+)/ },
      get: REASONS.keyAndValue,
      resource: `/update?${name}={key}`,
    })),
  },
  "Google Forms": {
    hosts: /^docs\.google\.com$/,
    routes: [{ path: /^(?<form>\/forms\/.+\/(?<verb>formResponse))$/, get: REASONS.formResponse, resource: "{form}" }],
  },
  "Webhook.site": {
    hosts: /^webhook\.site$/,
    routes: [
      { path: /^\/token\/(?<bin>[\da-f-]{36})/, resource: "/{bin}" },
      { path: /^\/(?<bin>[\da-f-]{36})/, get: REASONS.caught, ...saves, resource: "/{bin}" },
    ],
  },
  PostBin: {
    hosts: /^(?:www\.)?postb\.in$/,
    routes: [
      { path: /^\/(?:api\/bin|b)\/(?<bin>[\d-]+)/, resource: "/{bin}" },
      { path: /^\/(?<bin>[\d-]+)/, get: REASONS.caught, ...saves, resource: "/{bin}" },
    ],
  },
  Hits: {
    hosts: /^hits\.(?:sh|dwyl\.com)$/,
    routes: [{ path: /^(?<page>\/.+)\.(?:svg|json)$/, get: REASONS.counter, resource: "{page}" }],
  },

  // Addresses that look as if they stored or fetched something, and do not

  "Share forms": {
    hosts: /^(?:(?:api|web)\.whatsapp\.com|(?:www\.|old\.)?reddit\.com)$/,
    routes: [{ path: /\/(?:send|submit)$/ }],
  },
  httpbin: { hosts: /^(?:\w+\.)?httpbin(?:go)?\.org$/, routes: [{ path: /^\/base64\// }] },
} satisfies Record<string, Convention>;

/** A request catcher gives each user a host of their own, and records whatever reaches it. */
export const CATCHER: Convention = { routes: [{ path: /^/, get: REASONS.caught, ...saves, resource: "" }] };

/** Each pattern is for the start of a path and its query as logged, up to the wrapped URL where the path holds that. */
export const ARCHIVES: { hosts: RegExp; capture?: RegExp; replay: RegExp }[] = [
  {
    hosts: /^(?:web\.|wayback\.)?archive\.org$/,
    capture: /^\/save\/(?:_embed\/)?/,
    replay: /^\/(?:web\/(?:[\d*]\w*\*?\/)?|wayback\/|cdx\/)/,
  },
  {
    hosts: /^archive\.(?:today|ph|is|li|md|vn|fo)$/,
    capture: /^\/(?:submit\b|\?(?:.*&)?run=1)/,
    replay: /^\/(?:(?:newest|oldest|\d[\d.-]*)\/)?/,
  },
  {
    hosts: /^arquivo\.pt$/,
    capture: /^\/save\/now\/(?:record\/)?(?:\w+\/)?/,
    replay: /^\/(?:wayback|noFrame\/replay)\/(?:\d\w*\/)?/,
  },
  { hosts: /^webcache\.googleusercontent\.com$/, replay: /^\// },
  // OpenWayback and pywb, which most other archives run.
  { hosts: /./, replay: /^(?:\/[\w-]+){0,2}?\/(?:19|20)\d{12}(?:[a-z]{2}_)?\// },
];

/** Relays that take the target's host as a label of their own, with a dash for each dot and two for each dash. */
export const HOST_RELAYS: { suffix: string; ownPath?: RegExp; ownParameters?: RegExp }[] = [
  { suffix: ".translate.goog", ownParameters: /^_x_tr_/ },
  { suffix: ".cdn.ampproject.org", ownPath: /^\/[a-z]+(?:\/s)?\/[^/]+/ },
];
