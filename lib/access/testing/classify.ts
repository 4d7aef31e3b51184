import { normaliseHost } from "../../destination/destination";
import { defaultSettings } from "../../settings/settings";
import { createClassifier } from "../classify";
import { hostOfUrl } from "../url-parts";

/** A classifier for tests, in which the scheme and the method may be left out. A bare question mark is a stripped query. */
export function classifierFor(settings = {}) {
  const classifier = createClassifier(defaultSettings(settings));
  return (address, method = "GET") => {
    const url = /^\w+:\/\//.test(address) ? address : `https://${address}`;
    return classifier(normaliseHost(hostOfUrl(url))).classify(method, url, true);
  };
}

export const classify = classifierFor();
