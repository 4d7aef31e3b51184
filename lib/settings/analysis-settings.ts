import { defaultSettings, type Settings, settingsSchema } from "./settings";

/**
 * The settings that shape events and alerts, and so belong to the database. The rest belongs to a process: it can hold a secret,
 * or makes that process serve, send or delete.
 */
export function analysisSettings({ network, runs, mappings, sites, services, detection, policy }: Settings) {
  const { viewer_url: _, ...runNaming } = runs;
  return { network, runs: runNaming, mappings, sites, services, detection, policy };
}

/** Analysis settings as a configuration file would give them, without defaults, so that a new release's defaults apply. */
export type StatedSettings = Record<string, unknown>;

export function statedSettings(settings: Settings): StatedSettings {
  return withoutDefaults(analysisSettings(settings), analysisSettings(defaultSettings()));
}

function withoutDefaults(values: StatedSettings, defaults: StatedSettings): StatedSettings {
  return Object.fromEntries(
    differingKeys(values, defaults).map((key) => {
      const [value, usual] = [values[key], defaults[key]];
      return [key, isSection(value) && isSection(usual) ? withoutDefaults(value, usual) : value];
    }),
  );
}

function isSection(value: unknown): value is StatedSettings {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function differingKeys(a: StatedSettings, b: StatedSettings): string[] {
  return Object.keys({ ...a, ...b }).filter((key) => JSON.stringify(a[key]) !== JSON.stringify(b[key]));
}

/** A process's own settings, with its analysis settings replaced. */
export function withStatedSettings(own: Settings, stated: StatedSettings): Settings {
  const analysis = analysisSettings(settingsSchema.parse(stated));
  return { ...own, ...analysis, runs: { ...analysis.runs, viewer_url: own.runs.viewer_url } };
}
