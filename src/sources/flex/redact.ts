import { decodeXML } from "entities";
import { withoutComments } from "./document.ts";
import { TAG_START } from "./outline.ts";
import { isHarmlessCash, isOwnKindOfAccount, namesInstrument } from "./privacy.ts";
import { type Row, text } from "./rows.ts";

/* Blanks personal fields by their tag and attribute, not by searching for names, so no spelling of a name is missed. */

const PIECE_BYTES = 1 << 16;
/** These rows hold only instruments and figures, and are nearly all of a large statement. */
const IMPERSONAL =
  `Trade Lot WashSale Order SymbolSummary AssetSummary OpenPosition SecurityInfo OptionEAE CorporateAction
  ConversionRate CashReportCurrency EquitySummaryByReportDateInBase ChangeInNAV`.split(/\s+/);
const OTHER_TAG = new RegExp(String.raw`<(?!(?:${IMPERSONAL.join("|")})[\s/>])(\w+)\s[^<]*`, "g");
/** An attribute with a value. Half of a row's are empty, and have nothing to hide. */
const ATTRIBUTE = /\s([\w:.-]+)\s*=\s*("[^"]+"|'[^']+')/g;
/** Any row can repeat the account's alias, and an order has the user's name and own note. */
const ON_ANY_ROW = ["acctAlias", "traderID", "orderReference"].map(
  (name) => new RegExp(String.raw`${name}\s*=\s*(?:"[^"<]+"|'[^'<]+')`, "g"),
);
const OF_THE_ACCOUNT =
  /^(?:accountId|model|currency|accountType|customerType|accountCapabilities|tradingPermissions|ibEntity|date(?:Opened|Funded|Closed)|lastTradedDate|taxLotMatchingMethod|dividendReinvestmentEnabled)$/;
const OF_A_PERSON =
  /name|memo|comment|reference|address|street|email|phone|payee|merchant|^(?:account|brokerAccount|company|deliveringBroker)$/i;

function isPrivate(tag: string, attribute: string, row: () => Row): boolean {
  if (tag === "AccountInformation") return !OF_THE_ACCOUNT.test(attribute);
  if (tag === "Transfer" && attribute === "account") return !isOwnKindOfAccount(row());
  if (!/description/i.test(attribute)) return OF_A_PERSON.test(attribute);
  if (tag === "CashTransaction") return !isHarmlessCash(row());
  return /Transfer|Card|Deposit/.test(tag) || !namesInstrument(row());
}

const valueIn = (quotedValue = ""): string => decodeXML(quotedValue.slice(1, -1)).trim();

function withoutPrivate(element: string, tag: string): string {
  const row = (): Row =>
    Object.fromEntries(Array.from(element.matchAll(ATTRIBUTE), ([, name, value]) => [name, valueIn(value)]));
  return element.replace(ATTRIBUTE, (whole, name: string, value: string) =>
    isPrivate(tag, name, row) && text(valueIn(value)) !== null ? `${whole.slice(0, -value.length)}""` : whole,
  );
}

const emptied = (attribute: string): string => `${attribute.slice(0, attribute.indexOf("="))}=""`;

/**
 * Returns the statement without the fields and XML comments that could identify a person. Unless it has comments, the
 * result overwrites `received`, so that a large statement is in memory only once.
 */
export function forArchive(received: Buffer): Buffer {
  const bytes = withoutComments(received);
  let length = 0;
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    const next = bytes.indexOf(TAG_START, start + PIECE_BYTES);
    end = next === -1 ? bytes.length : next;
    // Latin-1 maps bytes to characters one to one, so the rest stays as received whatever its encoding.
    const piece = bytes.toString("latin1", start, end);
    const kept = ON_ANY_ROW.reduce((rest, field) => rest.replace(field, emptied), piece).replace(
      OTHER_TAG,
      withoutPrivate,
    );
    length += length === start && kept.length === piece.length ? kept.length : bytes.write(kept, length, "latin1");
  }
  return bytes.subarray(0, length);
}
