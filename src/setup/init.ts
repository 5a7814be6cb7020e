import { chmodSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import JSON5 from "json5";
import { tokenOf } from "../config/credentials.ts";
import { parseSettings } from "../config/load.ts";
import { configError, dataFolder, readConfigFile } from "../config/locate.ts";
import type { Login } from "../config/schema.ts";
import { EXIT, Failure } from "../platform/errors.ts";
import { Secret } from "../platform/secret.ts";
import { writing } from "../store/replace.ts";
import { writeWhole } from "../store/write.ts";
import { withLogin } from "./config-text.ts";

export interface SetUp {
  queryId: string;
  token: string;
  name?: string;
  tokenExpiresOn?: string;
  gatewayUrl?: string;
  dataDir?: string;
}

/** The config file that a login is added to. `logins` is undefined if the file is new. */
export interface Target {
  file: string;
  logins?: Login[];
  name: string;
  tokenFile: string;
}

const alreadyThere = (what: string, fix: string): Failure => new Failure(EXIT.config, "already_exists", what, fix);

export function repeatedQuery(logins: Login[] | undefined, queryId: string | undefined): string | undefined {
  const owner = logins?.find((login) => login.query_id === queryId?.trim());
  return owner && `The login "${owner.name}" already has that query.`;
}

function refuseRepeat({ file, logins }: Pick<Target, "file" | "logins">, queryId: string | undefined): void {
  const fault = repeatedQuery(logins, queryId);
  if (fault)
    throw alreadyThere(fault, `init overwrites nothing. To renew its token, replace it where ${file} keeps it.`);
}

function loginsIn(file: string, { gatewayUrl, dataDir }: Partial<SetUp>): Login[] {
  const location = { config: file, cwd: dirname(file), env: {} };
  const { flex, gateway } = parseSettings(readConfigFile(location), file);
  if ((gatewayUrl && gatewayUrl !== gateway?.url) || (dataDir && dataDir !== dataFolder(location)))
    throw alreadyThere(
      `${file} already exists, so init can only add a login.`,
      "Set gateway.url or data_dir in the file.",
    );
  const blank = flex.logins.find((login) => login.query_id === "");
  if (blank)
    throw alreadyThere(
      `The login "${blank.name}" in ${file} is blank.`,
      "Fill it in, or remove it and run init again.",
    );
  return flex.logins;
}

/** This runs before any prompt, so that nobody types a token only to be told that the target is unusable. */
export function targetOf(file: string, flags: Partial<SetUp>): Target {
  const logins = existsSync(file) ? loginsIn(file, flags) : undefined;
  refuseRepeat({ file, logins }, flags.queryId);
  const isTaken = (name: string) => logins?.some((login) => login.name.toLowerCase() === name.trim().toLowerCase());
  if (flags.name && isTaken(flags.name))
    throw alreadyThere(`${file} has a login of that name.`, "Pass another --name.");
  for (let number = (logins?.length ?? 0) + 1; ; number++) {
    const [name, tokenName] = number === 1 ? ["main", "flex.token"] : [`login${number}`, `flex${number}.token`];
    const tokenFile = join(dirname(file), tokenName);
    const isFree = !existsSync(tokenFile) && !logins?.some((login) => basename(login.token_file ?? "") === tokenName);
    if (isFree && !isTaken(name)) return { file, logins, name: flags.name?.trim() || name, tokenFile };
    if (!logins)
      throw alreadyThere(
        `${tokenFile} already exists, and init overwrites nothing.`,
        "Remove it, or pass --config with another folder.",
      );
  }
}

function extended(file: string, login: Record<string, string>): string {
  const text = readFileSync(file, "utf8");
  // Bytes that are not UTF-8 would not be written back as they were.
  const edited = text.includes("\ufffd") ? undefined : withLogin(text, login);
  if (!edited)
    throw configError(
      `Cannot add to ${file} and keep all that is in it.`,
      "Save it as UTF-8, or add the login by hand.",
    );
  return edited;
}

function replaceKeepingLinkAndMode(file: string, text: string): void {
  const path = realpathSync(file);
  const { mode } = statSync(path);
  writeWhole(dirname(path), basename(path), text);
  chmodSync(path, mode);
}

export function writeSetUp(target: Target, { queryId, token, tokenExpiresOn, gatewayUrl, dataDir = "data" }: SetUp) {
  const { file, logins, name, tokenFile } = target;
  refuseRepeat(target, queryId);
  const login = {
    name,
    query_id: queryId.trim(),
    token_file: basename(tokenFile),
    ...(tokenExpiresOn && { token_expires_on: tokenExpiresOn }),
  };
  const fresh = { data_dir: dataDir, flex: { logins: [login] }, gateway: gatewayUrl ? { url: gatewayUrl } : undefined };
  const text = logins ? extended(file, login) : `${JSON.stringify(fresh, null, 2)}\n`;
  parseSettings(JSON5.parse(text), "what you entered");
  const secret = tokenOf({ name, query_id: login.query_id, token: new Secret(token) }, {});
  const create = (path: string, content: string) => writeFileSync(path, content, { flag: "wx", mode: 0o600 });
  writing(file, () => mkdirSync(dirname(file), { recursive: true, mode: 0o700 }));
  writing(tokenFile, () => create(tokenFile, `${secret.reveal()}\n`));
  try {
    writing(file, () => (logins ? replaceKeepingLinkAndMode : create)(file, text));
  } catch (error) {
    // A token file left behind would make the next init refuse.
    rmSync(tokenFile);
    throw error;
  }
  return { config: file, login: name, token_file: tokenFile };
}
