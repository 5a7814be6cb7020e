import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tokenOf } from "../config/credentials.ts";
import { parseSettings } from "../config/load.ts";
import { EXIT, Failure } from "../model/errors.ts";
import { Secret } from "../model/secret.ts";
import { writing } from "../store/write.ts";

export interface SetUp {
  queryId: string;
  token: string;
  tokenExpiresOn?: string;
  gatewayUrl?: string;
  dataDir?: string;
}

const TOKEN_FILE = "flex.token";

/** Called before anything is asked, so that nobody types a token in vain. */
export function refuseToOverwrite(file: string): void {
  const existing = [file, join(dirname(file), TOKEN_FILE)].find((path) => existsSync(path));
  if (existing)
    throw new Failure(
      EXIT.config,
      "already_exists",
      `${existing} already exists, and init overwrites nothing.`,
      "Edit it, or pass --config with another folder.",
    );
}

export function writeSetUp(file: string, { queryId, token, tokenExpiresOn, gatewayUrl, dataDir = "data" }: SetUp) {
  const login = {
    name: "main",
    query_id: queryId.trim(),
    token_file: TOKEN_FILE,
    token_expires_on: tokenExpiresOn?.trim() || undefined,
  };
  const content = {
    data_dir: dataDir,
    flex: { logins: [login] },
    gateway: gatewayUrl ? { url: gatewayUrl } : undefined,
  };
  parseSettings(content, "what you entered");
  const secret = tokenOf({ name: login.name, query_id: login.query_id, token: new Secret(token) }, {});
  const tokenFile = join(dirname(file), TOKEN_FILE);
  const create = (path: string, text: string) =>
    writing(path, () => writeFileSync(path, `${text}\n`, { flag: "wx", mode: 0o600 }));
  writing(file, () => mkdirSync(dirname(file), { recursive: true, mode: 0o700 }));
  create(tokenFile, secret.reveal());
  try {
    create(file, JSON.stringify(content, null, 2));
  } catch (error) {
    // A token file left behind would make the next init refuse.
    rmSync(tokenFile);
    throw error;
  }
  return { config: file, token_file: tokenFile };
}
