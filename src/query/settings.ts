import { type Config, loadConfig, preferencesOf } from "../config/load.ts";
import { configPath, dataFolder, type Location, namedConfig } from "../config/locate.ts";
import { Failure } from "../model/errors.ts";
import { notice } from "../portfolio/attention.ts";
import type { Attention } from "../portfolio/schema/attention.ts";
import { type OnDamage, stampOf, unlessDamaged } from "../store/read.ts";
import type { Remembered } from "../store/schemas.ts";
import { readRemembered, untaggedDeliveries } from "../store/settings.ts";

/** Where a reader's settings come from. `stamp` changes when they may have. */
export interface ReaderSettings {
  stamp(): string;
  read(): { settings: Remembered; notices: Attention[] };
}

/** The config's settings or, without a config file, the folder's own with any login that the environment gives. */
export function settingsUnder(config: Config, onDamage?: OnDamage): Remembered {
  const folder = config.dataDir;
  const preferences = preferencesOf(config);
  if (preferences)
    return { config_file: config.file, preferences, untagged_deliveries: untaggedDeliveries(folder, onDamage) };
  const remembered = readRemembered(folder);
  const logins = config.flex.logins.map(({ name, query_id }) => ({ name, query_id }));
  return logins.length > 0 ? { ...remembered, preferences: { ...remembered.preferences, logins } } : remembered;
}

export const rememberedIn = (folder: string): ReaderSettings => ({
  stamp: () => "",
  read: () => ({ settings: readRemembered(folder), notices: [] }),
});

/**
 * A change in the config counts at once. But a config that only happens to be found, as in the folder that an agent
 * was started in, has no say over a data folder that is not its own.
 */
export function settingsAt(location: Location): ReaderSettings {
  const folder = dataFolder(location);
  const remembered = rememberedIn(folder);
  const isOwn = () =>
    location.dataDir === undefined ||
    namedConfig(location) !== undefined ||
    unlessDamaged(() => readRemembered(folder))?.config_file === configPath(location);
  return {
    stamp: () => stampOf(configPath(location)),
    read() {
      if (location.demo || !isOwn()) return remembered.read();
      try {
        const config = loadConfig({
          ...location,
          env: { ...location.env, IBKR_FLEX_TOKEN: undefined, IBKR_FLEX_QUERY_ID: undefined },
        });
        return { settings: settingsUnder(config), notices: [] };
      } catch (error) {
        if (!(error instanceof Failure && error.problem.code === "bad_config")) throw error;
        const message = `${error.message} This answer goes by the settings that the data was last built with.`;
        return { ...remembered.read(), notices: [notice("config_ignored", message)] };
      }
    },
  };
}
