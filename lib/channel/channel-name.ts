/** Pages under this folder belong to one wiki, however deep their names go. */
const WIKI_FOLDER = /^.*?\/wiki\//i;
const GIT_REPOSITORY = /^.*?\.git(?=\/|$)/;

/**
 * The channel that a resource belongs to: its script, as `host/wiki.cgi?`, or else its wiki, repository or folder, as `host/folder/`.
 * A channel's name belongs to that channel, so stored names can be passed through again when these rules change.
 */
export function channelOf(resource: string): string {
  const queryAt = resource.indexOf("?");
  const path = queryAt < 0 ? resource : resource.slice(0, queryAt);
  const repository = GIT_REPOSITORY.exec(path)?.[0];
  if (repository) return `${repository}/`;
  const wiki = WIKI_FOLDER.exec(path)?.[0];
  if (wiki) return wiki;
  if (queryAt >= 0) return `${path}?`;
  return path.includes("/") ? path.slice(0, path.lastIndexOf("/") + 1) : `${path}/`;
}

/** A channel's name for a sentence. */
export function channelLabel(channel: string): string {
  return channel.replace(/\/?\?$/, "");
}
