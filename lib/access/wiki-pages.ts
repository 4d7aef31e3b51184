import { isWikiSite, type Place } from "./place";
import { canonicalSpelling, type Parameter } from "./url-parts";

/** Where an engine keeps a page, whichever of its addresses was used. */
export interface WikiPage {
  path: string;
  /** The page's name, where the path does not hold it. */
  page: string | null;
}

const MEDIAWIKI_SCRIPT = /^(.*?)(?:\/w|\/wiki|\/mediawiki)?\/(?:index|api)\.php$/;
const MEDIAWIKI_PATH = /^(?:(?:\/w)?\/index\.php|(?:\/w)?\/rest\.php\/v1\/page|\/api\/rest_v1\/page\/\w+|\/wiki)\/([A-Z%].*)$/;
const SCRIPT_WITH_PAGE = /^(.*\/[\w-]*(?:wiki|doku|moin|oddmuse)\w*\.(?:cgi|pl|php|py))\/(.+)$/i;
/** Engines with one script per verb, and the script that shows a page. */
const VIEW_SCRIPTS: [RegExp, string][] = [
  [/\/tiki-(?:editpage|pagehistory|print|index_raw)\.php$/, "/tiki-index.php"],
  [/\/(?:Edit|Comment|Diff|PageInfo)\.jsp$/, "/Wiki.jsp"],
];
/** In order of preference, since a form may send an `id` and a `title`. */
const PAGE_NAMES = [
  "id",
  "pagename",
  "page_name",
  "mypage",
  "n",
  "wakka",
  "page",
  "title",
  "titles",
  "refer",
  "p",
  "topic",
  "doc",
  "slug",
  "edit",
  "view",
  // UseModWiki puts a bare name here, as Perl's CGI module does.
  "keywords",
];
const NUMBER = /^[\d.]+$/;

function spelled(name: string): string {
  if (/^\w+$/.test(name)) return name;
  return canonicalSpelling(name.replaceAll("+", "_")).replaceAll("%20", "_");
}

/** What a path says about the engine, before any parameter is looked at. */
function engineAt({ path, isScript }: Place) {
  const [, script, pathInfo] = SCRIPT_WITH_PAGE.exec(path) ?? [];
  const viewPath = script ?? VIEW_SCRIPTS.reduce((current, [pattern, view]) => current.replace(pattern, view), path);
  const article = MEDIAWIKI_PATH.exec(path)?.[1];
  return {
    mediaWikiRoot: MEDIAWIKI_SCRIPT.exec(path)?.[1],
    isApi: path.endsWith("/api.php"),
    viewPath,
    pathInfo,
    takesPageNames: isScript || path === "/" || /wiki\/?$/i.test(path),
    respell: spellingOfEngine(viewPath),
    articlePath: article ? `/wiki/${spelled(article).replace(/\/(?:edit|save|raw|history|html)$/, "")}` : null,
  };
}

function valueIn(parameters: readonly Parameter[], name: string): string | undefined {
  for (const parameter of parameters) if (parameter.name === name) return parameter.value || undefined;
  return undefined;
}

/** Reads the page that a URL names by the conventions of the common wiki engines, or `null` where it follows none. */
export function wikiPageOf(place: Place, parameters: readonly Parameter[]): WikiPage | null {
  const { mediaWikiRoot, isApi, viewPath, pathInfo, takesPageNames, respell, articlePath } = engineAt(place);
  const title = mediaWikiRoot === undefined ? undefined : mediaWikiTitle(parameters, isApi);
  if (title) return { path: `${mediaWikiRoot}/wiki/${spelled(title)}`, page: null };

  const name = takesPageNames ? (pathInfo ?? pageName(parameters, place.isWiki)) : undefined;
  // Oddmuse's script has no extension, and takes the page in the query or after a slash.
  if (name !== undefined && viewPath.endsWith("/wiki")) return { path: `${viewPath}/${spelled(name)}`, page: null };
  const titled = /^\/[a-z]+$/.test(viewPath) && isWikiSite(place) && (valueIn(parameters, "id") ?? valueIn(parameters, "title"));
  if (titled && !takesPageNames && !NUMBER.test(titled)) return { path: `${viewPath}/${spelled(titled)}`, page: null };
  if (name !== undefined) return { path: viewPath, page: respell(spelled(name)) };
  return articlePath === null ? null : { path: articlePath, page: null };
}

/** Other programs are called `index.php` too, and name their pages in other ways. */
function mediaWikiTitle(parameters: readonly Parameter[], isApi: boolean): string | undefined {
  const page = valueIn(parameters, "page");
  if (valueIn(parameters, "id") || valueIn(parameters, "page_id") || (page && !isApi)) return undefined;
  return valueIn(parameters, "title") ?? valueIn(parameters, "titles") ?? page;
}

function pageName(parameters: readonly Parameter[], isWiki: boolean): string | undefined {
  if (/^\d+$/.test(valueIn(parameters, "id") ?? "")) return undefined;
  for (const name of PAGE_NAMES) {
    const value = valueIn(parameters, name);
    if (value !== undefined && (isWiki || name !== "keywords") && !NUMBER.test(value)) return value;
  }
  // `wiki.pl?FrontPage` names the page without naming a parameter, and a client that rebuilds the query makes that `FrontPage=`.
  const first = parameters.find(({ role }) => role !== "incidental" && role !== "action");
  if (!first || first.value || NUMBER.test(first.name)) return undefined;
  return first.value === null || first.spelling !== first.name || (isWiki && first.role === "unknown")
    ? first.spelling
    : undefined;
}

function spellingOfEngine(path: string): (page: string) => string {
  if (/pmwiki/i.test(path)) return (page) => page.replace("/", ".");
  if (/doku/i.test(path)) return (page) => page.replaceAll("/", ":").replace(/^:/, "").toLowerCase();
  return /wikka|wakka/i.test(path) ? (page) => page.replace(/\/\w+$/, "") : (page) => page;
}
