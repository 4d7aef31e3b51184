// How particular services and programs lay out their addresses, where the general rules would misread them. Adding a service is one
// entry here and one row in conventions.test.ts.
//
// A repository's resource ends in `.git`, and a package's or an image's in a slash. That makes each a channel of its own.
import { REASONS, type Reason } from "./reasons";
import { words } from "./words";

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
const ISSUE_API = String.raw`(?:issues|pulls)(?<item>/\d+)?(?:/(?:comments|reviews|labels|timeline))?`;
const NPM_PACKAGE = "(?<name>(?:@[^/]+/)?[^/@-][^/@]*)";
/** A short link, given whole or by its name. */
const LINK_NAME = /(?<name>[^/]+)$/;
const LONG_URL = /(?<url>.+)/;
/** The parameters that mark a signed URL at Amazon, Google, Alibaba, Tencent and Azure, and in the programs that copy them. */
const SIGNATURES = [
  ...words("x-amz-signature awsaccesskeyid x-goog-signature googleaccessid x-oss-signature ossaccesskeyid q-signature"),
  "sig se sv",
];

/** Git's HTTP protocol and Git LFS. */
function gitRoutes(repository: string, resource: string): Route[] {
  return [
    { path: pattern`^/${repository}/git-receive-pack$`, post: REASONS.gitPush, resource },
    {
      path: pattern`^/${repository}/(?:git-upload-pack|info/refs|info/lfs/(?:objects/batch|locks/verify))$`,
      post: REASONS.gitFetch,
      resource,
    },
  ];
}

const ANY_GIT_REMOTE = gitRoutes(String.raw`(?<repo>.+?)(?:\.git)?`, "/{repo}.git");

const GITLAB: Route[] = [
  { path: /^\/api\/v4\/projects\/(?<repo>.+?)\/repository\//, ...saves, resource: "/{repo}.git" },
  { path: /^\/(?<repo>.+?)\/-\/(?:raw|blob|blame|tree|archive|commits?)\//, resource: "/{repo}.git" },
  {
    path: /^(?:\/api\/v4\/projects(?=\/.+\/(?:issues|merge_requests))|(?=.+\/-\/))\/(?<repo>.+?)(?:\/-)?\/(?<item>(?:issues|merge_requests)(?:\/\d+)?)(?:\/notes)?$/,
    ...saves,
    resource: "/{repo}.git/{item}",
  },
];

const GITEA: Route[] = [
  { path: pattern`^/api/v[13]/repos/${REPO}/${CODE_API}(?:/|$)`, ...saves, resource: "/{repo}.git" },
  { path: pattern`^/api/v[13]/repos/${REPO}/${ISSUE_API}$`, ...saves, resource: "/{repo}.git/issues{item}" },
  { path: pattern`^/${REPO}/(?:src|raw|media)/(?:branch|commit|tag)/`, resource: "/{repo}.git" },
];

/** A request that makes a short link, under the name in `alias` or else under one that the service chooses. */
function shortening(path: RegExp, url: string, alias: string, query: Route["query"] = {}, folder = ""): Route[] {
  const route = { path, get: REASONS.shortLink };
  return [
    { ...route, ...saves, query: { ...query, [url]: SOME, [alias]: LINK_NAME }, resource: `${folder}/{name}` },
    { ...route, query: { ...query, [url]: LONG_URL }, resource: `${folder}/?url={url}` },
  ];
}

function s3Routes(path: RegExp): Route[] {
  const resource = "{bucket}.s3.amazonaws.com/{key}";
  return [
    { path, query: { "select-type": SOME }, post: REASONS.search, resource },
    { path, ...saves, resource },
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
      { path: pattern`^/${REPO}/wiki(?:/|$)`, resource: "/{repo}.wiki.git" },
      { path: pattern`^/${REPO}/releases(?:/|$)`, resource: "/{repo}.git/releases" },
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
    hosts: /^(?:api|uploads)\.github\.com$/,
    ignoresCase: true,
    routes: [
      { path: pattern`^/repos/${REPO}(?:/${CODE_API}(?:/.*)?)?$`, ...saves, resource: "github.com/{repo}.git" },
      { path: pattern`^/repos/${REPO}/${ISSUE_API}$`, ...saves, resource: "github.com/{repo}.git/issues{item}" },
      { path: pattern`^/repos/${REPO}/releases(?!/generate-notes)(?:/|$)`, ...saves, resource: "github.com/{repo}.git/releases" },
      {
        path: /^\/gists\/(?<id>[\da-f]{20,})(?:\/(?:comments|commits|[\da-f]+)(?:\/\d+)?)?$/,
        ...saves,
        resource: "gist.github.com/{id}",
      },
      { path: /^\/markdown(?:\/raw)?$/, post: REASONS.search },
      { path: /^\/(?:repos|users|orgs)\// },
    ],
  },
  "GitHub's files": {
    hosts: /^(?:(?:raw|media)\.githubusercontent|raw\.github|codeload\.github)\.com$/,
    ignoresCase: true,
    routes: [
      { path: pattern`^/wiki/${REPO}/`, resource: "github.com/{repo}.wiki.git" },
      { path: pattern`^(?:/media)?/${REPO}/`, resource: "github.com/{repo}.git" },
    ],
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
      {
        path: pattern`^/api/resolve-cache/(?:models/|(?<type>datasets/|spaces/))${REPO}/`,
        resource: "huggingface.co/{type}{repo}.git",
      },
      {
        path: pattern`^(?:/api(?:/models)?)?/(?<type>datasets/|spaces/)?${REPO}/(?<item>discussions(?:/\d+)?)(?:/comment)?$`,
        ...saves,
        resource: "huggingface.co/{type}{repo}.git/{item}",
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
  "Hugging Face's inference": {
    hosts: /^(?:api-inference|router)\.huggingface\.co$/,
    routes: [{ path: /^/, post: REASONS.modelApi }],
  },
  Bitbucket: {
    hosts: /^(?:api\.)?bitbucket\.org$/,
    ignoresCase: true,
    routes: [
      { path: pattern`^/2\.0/repositories/${REPO}/src(?:/|$)`, ...saves, resource: "bitbucket.org/{repo}.git" },
      { path: pattern`^/${REPO}/(?:src|raw|get)(?:/|$)`, resource: "/{repo}.git" },
      ...ANY_GIT_REMOTE,
    ],
  },
  GitLab: { routes: GITLAB },
  "GitLab.com": {
    hosts: /^gitlab\.com$/,
    ignoresCase: true,
    routes: [
      ...GITLAB,
      ...ANY_GIT_REMOTE,
      {
        path: pattern`^/(?!(?:api|oauth|users|groups|assets|help|explore|-)/|.*/-/)(?<repo>[^/]+/.+?)(?:\.git|/(?:raw|blob|tree)/.*)?$`,
        resource: "/{repo}.git",
      },
    ],
  },
  "Gitea, Forgejo and GitHub Enterprise": { routes: GITEA },
  "Codeberg and Gitea.com": {
    hosts: /^(?:codeberg\.org|gitea\.com)$/,
    ignoresCase: true,
    routes: [
      ...GITEA,
      ...ANY_GIT_REMOTE,
      { path: pattern`^/${REPO}/(?:issues|pulls)(?<item>/\d+)?$`, resource: "/{repo}.git/issues{item}" },
      {
        path: pattern`^/(?!(?:api|user|login|assets|explore)/)${REPO}(?:/(?:archive|blame|commits?)/.*)?$`,
        resource: "/{repo}.git",
      },
    ],
  },
  Git: { routes: ANY_GIT_REMOTE },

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
      { path: /^\/legacy$/, post: REASONS.publish },
      { path: /^\/pypi$/, post: REASONS.search },
      { path: /^\/(?:simple|project|pypi)\/(?<name>[^/]+)/, resource: "/project/{name}/" },
      NAMES,
    ],
  },
  "crates.io": {
    hosts: /^(?:(?:static|index)\.)?crates\.io$/,
    ignoresCase: true,
    routes: [
      { path: /^\/api\/v1\/crates\/new$/, put: REASONS.publish },
      { path: /^(?:\/api\/v1)?\/crates\/(?<name>[^/]+)/, resource: "crates.io/crates/{name}/" },
      NAMES,
    ],
  },
  RubyGems: { hosts: /^(?:index\.)?rubygems\.org$/, routes: [{ path: /^\/api\/v1\/gems$/, post: REASONS.publish }, NAMES] },
  NuGet: { hosts: /^(?:www|api)\.nuget\.org$/, routes: [{ path: /^\/api\/v2\/package$/, put: REASONS.publish }, NAMES] },
  "A registry of crates, gems or NuGet packages": {
    routes: [
      { path: /\/api\/(?:v1\/crates\/new|v2\/package)$/, put: REASONS.publish },
      { path: /\/api\/v1\/gems$/, post: REASONS.publish },
    ],
  },

  // Object stores. Their queries sign a request or choose a part, and never name the object.

  "Amazon S3": {
    hosts: /^(?<bucket>.+)\.s3(?:[.-][\w-]+){0,2}\.amazonaws\.com$/,
    routes: s3Routes(/^\/(?<key>.+)/),
  },
  "Amazon S3, with the bucket in the path": {
    hosts: /^s3(?:[.-][\w-]+){0,2}\.amazonaws\.com$/,
    routes: s3Routes(/^\/(?<bucket>[^/]+)\/(?<key>.+)/),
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
    routes: SIGNATURES.map((names) => ({
      path: /^(?<object>\/.+)/,
      query: Object.fromEntries(words(names).map((name) => [name, SOME])),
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
  "Stores that keep a POST at its address": {
    hosts: /^(?:textdb\.dev|getpantry\.cloud|filebin\.net|ppng\.io)$/,
    routes: [{ path: /^(?!\/cdn-cgi\/)(?<key>\/.+)/, ...saves, resource: "{key}" }],
  },
  "Firebase Realtime Database": {
    hosts: /\.(?:firebaseio\.com|firebasedatabase\.app)$/,
    routes: [{ path: /^(?<key>\/.*\.json)$/, ...saves, resource: "{key}" }],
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
  Polr: {
    routes: [
      ...shortening(/^\/api\/v2\/action\/(?<verb>shorten)$/, "url", "custom_ending"),
      { path: /^\/api\/v2\/action\/lookup$/, query: { url_ending: LINK_NAME }, post: REASONS.search, resource: "/{name}" },
    ],
  },
  Shlink: {
    routes: [
      { path: /\/short-urls\/(?<verb>shorten)$/, query: { longurl: LONG_URL }, get: REASONS.shortLink, resource: "/?url={url}" },
    ],
  },
  Ulvis: { hosts: /^ulvis\.net$/, routes: shortening(/^\/(?:api\.php|API\/write\/get)$/, "url", "custom") },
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
  "Any other shortener": {
    routes: [
      ...shortening(/\/(?<verb>shorten)(?:\.php)?$/, "url", "alias"),
      {
        path: /^\/api(?:\.php)?$/,
        query: { url: /^https?:/, alias: LINK_NAME },
        get: REASONS.shortLink,
        ...saves,
        resource: "/{name}",
      },
    ],
  },

  // Topics, chats and hooks

  ntfy: {
    hosts: /(?:^|\.)ntfy\./,
    routes: [
      { path: /^\/(?<topic>[\w-]+)\/(?<verb>publish|send|trigger)$/, get: REASONS.notification, ...saves, resource: "/{topic}" },
      { path: /^\/(?<topic>[\w-]+)(?:,[\w,-]+)?(?:\/(?:json|sse|raw|ws))?$/, ...saves, resource: "/{topic}" },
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
    routes: [{ path: /^\/(?<check>[\da-f-]{36}|[^/]+\/[^/]+)/, get: REASONS.notification, resource: "/{check}" }],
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
      { path: /^\/(?:api\/bin|b)\/(?<bin>[\w-]+)/, resource: "/{bin}" },
      { path: /^\/(?<bin>[\d-]+|\w{8})(?:\/|$)/, get: REASONS.caught, ...saves, resource: "/{bin}" },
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

/** A shortener in the catalogue makes a link of the URL that its API is given, and does not fetch it. */
export const SHORTENER: Convention = { routes: shortening(/^\/api\b/i, "url", "alias") };

/** Their addresses are the names of papers, people and institutions, which catalogues take in a path or a query. */
export const IDENTIFIER_HOST = /^(?:(?:dx\.)?doi|orcid|ror)\.org$/;

/** Each pattern is for the start of a path and its query as logged, up to the wrapped URL where the path holds that. */
export const ARCHIVES: { hosts: RegExp; capture?: RegExp; replay: RegExp }[] = [
  {
    hosts: /^(?:web\.|wayback\.)?archive\.org$/,
    capture: /^\/save(?:\/(?:_embed\/)?|(?=\?))/,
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
  { hosts: /./, replay: /^\/(?:wayback|memento)\/(?:19|20)\d{2,10}(?:[a-z]{2}_)?\// },
];

/** Relays that take the target's host as a label of their own, with a dash for each dot and two for each dash. */
export const HOST_RELAYS: { suffix: string; ownPath?: RegExp; ownParameters?: RegExp }[] = [
  { suffix: ".translate.goog", ownParameters: /^_x_tr_/ },
  { suffix: ".cdn.ampproject.org", ownPath: /^\/[a-z]+(?:\/s)?\/[^/]+/ },
];
