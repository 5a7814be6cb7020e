import { existsSync, realpathSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

/** Links that end with a shell or a project's install. */
const PASSING = /fnm_multishells|node_modules/;

/** Node knows itself by its real path, which often has the version in it. A link to it outlives an upgrade. */
export function lastingNodePath(env: NodeJS.ProcessEnv): string {
  const real = process.execPath;
  const onPath = (env.PATH ?? "").split(delimiter).map((folder) => join(folder, "node"));
  const isLink = (path: string) => path !== real && existsSync(path) && realpathSync(path) === real;
  return [process.argv0, ...onPath].find((path) => isAbsolute(path) && !PASSING.test(path) && isLink(path)) ?? real;
}
