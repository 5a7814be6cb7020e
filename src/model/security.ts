import type { CorporateAction } from "./activity.ts";
import type { Instrument } from "./instrument.ts";
import { isPricedInPercent, symbolKey, tickerOfSymbol, underlyingNames } from "./instrument.ts";
import { commaSeparated, concatenated, groupBy, memoize } from "./lists.ts";
import { plainTicker } from "./option-symbol.ts";

/** One company or issue, through new tickers, new contract ids, adjusted option roots and tender placeholders. */
export interface Security {
  /** Today's ticker. */
  symbol: string;
  /** The name of a bond or a bill, whose symbol can be a bare CUSIP. */
  name?: string | null;
  currency: string | null;
  /** Every ticker that it has had, in plain form. */
  tickers: Set<string>;
  /** It is shares or a fund, or it has listed options. Bonds and futures are not stocks. */
  isStock: boolean;
  /** The wash-sale rule covers it: it is a stock or a bond. */
  isWashable: boolean;
}

/** Where an instrument belongs. An option belongs to the security of its underlying. */
export interface Placement {
  security: Security;
  /** Tells the positions in one security apart. It is `SHARES` for the security itself, and a key for each option. */
  position: string;
}

export const SHARES = "";

export const isShares = ({ asset_class }: Instrument): boolean => asset_class === "stock" || asset_class === "fund";

/** IBKR's name for a right, or for what stands in for shares during a corporate action. */
export const isPlaceholderSymbol = (symbol: string): boolean =>
  /[. ](OLD|NEW|RTS?|RTWI|TEN|OD|CVR|ESC)\d*$|^\d{14}/.test(symbol);

/** Whether a ticker, or the symbol of an option, names the security now or once did. */
export const isNamed = (security: Security, symbol: string): boolean =>
  commaSeparated(symbol).some((name) => security.tickers.has(plainTicker(tickerOfSymbol(name))));

/** IBKR marks the outgoing leg of an action with `.OLD`, and sometimes with a time stamp before the ticker. */
const cleaned = (symbol: string): string => symbol.replace(/\.OLD\d*$/, "").replace(/^\d{8,}(?=[A-Z])/, "");
const nameKey = (symbol: string, currency: string | null): string => `${plainTicker(cleaned(symbol))}\n${currency}`;

/** Shared by the legs of one action. Older files have no action id, but descriptions differ only in the last brackets. */
export const actionKey = ({ account_id, date, action_id, description }: CorporateAction): string =>
  `${account_id} ${date} ${action_id ?? description?.replace(/\([^(]*$/, "")}`;

/** The actions that swap one contract id for another and leave the holder's stake as it was. */
function successions(actions: CorporateAction[]) {
  const standing = actions.filter((leg) => !leg.cancellation && leg.instrument.conid);
  return [...groupBy(standing, (leg) => `${actionKey(leg)} ${!leg.instrument.option}`).values()].flatMap((legs) => {
    const [out, back] = legs.toSorted((a, b) => Math.sign(a.quantity) - Math.sign(b.quantity));
    if (!out || !back || legs.length > 2 || out.quantity * back.quantity >= 0) return [];
    const isSame =
      ["split", "renaming", "tender"].includes(out.kind) || cleaned(out.instrument.symbol) === back.instrument.symbol;
    return isSame ? { from: out.instrument, to: back.instrument, isTender: out.kind === "tender" } : [];
  });
}

/** Returns the function that places any instrument. `seen` are the instruments traded or held, oldest first. */
export function securityFinder(seen: Iterable<Instrument>, actions: CorporateAction[] = []) {
  const byId = new Map<string | null, Security>();
  const byName = new Map<string, Security>();
  /** By contract id and by symbol, since a query can have contract ids in one section and not in another. */
  const options = new Map<string | null, Placement>();
  const placeholders = new Set<string | null>();
  const blank = (): Security => ({ symbol: "", currency: null, tickers: new Set(), isStock: false, isWashable: false });

  /** Gives a security the name, unless it has a better one. A new contract id is a new security. */
  function learn(symbol: string, conid: string | null, instrument: Instrument): Security {
    const { currency, asset_class } = instrument;
    const known = conid === null ? byName.get(nameKey(symbol, currency)) : byId.get(conid);
    const security = known ?? blank();
    security.isStock ||= isShares(instrument) || asset_class === "option";
    security.isWashable ||= security.isStock || asset_class === "bond";
    if (security.symbol === symbol) return security;
    if (!security.symbol || !(placeholders.has(conid) || isPlaceholderSymbol(symbol)))
      security.symbol = cleaned(symbol);
    security.currency ??= currency;
    security.tickers.add(plainTicker(cleaned(symbol)));
    if (conid) byId.set(conid, security);
    byName.set(nameKey(symbol, currency), security);
    return security;
  }

  /** An adjusted option can get an underlying of its own, with a new id and the adjusted root for a name. */
  function underlyingOf(instrument: Instrument): Security {
    const { symbol, currency, option } = instrument;
    const conid = option?.underlying_conid ?? null;
    const names = underlyingNames(instrument);
    const named = () => names.map((name) => byName.get(nameKey(name, currency))).find(Boolean);
    return byId.get(conid) ?? named() ?? learn(names[0] ?? symbol, conid, instrument);
  }

  const place = memoize((instrument: Instrument): Placement => {
    const { symbol, conid } = instrument;
    if (!instrument.option) return { security: byId.get(conid) ?? learn(symbol, null, instrument), position: SHARES };
    const name = symbolKey(instrument);
    const known = options.get(conid) ?? options.get(name) ?? { security: underlyingOf(instrument), position: name };
    options.set(conid ?? name, known).set(name, known);
    return known;
  });

  const swaps = successions(actions);
  for (const { from, to, isTender } of swaps.filter(({ from }) => !from.option)) {
    const security = byId.get(from.conid) ?? byId.get(to.conid) ?? blank();
    if (isTender && !byId.has(to.conid)) placeholders.add(to.conid);
    byId.set(from.conid, security).set(to.conid, security);
  }
  for (const instrument of seen) {
    if (!instrument.conid || instrument.option) continue;
    const security = learn(instrument.symbol, instrument.conid, instrument);
    if (isPricedInPercent(instrument.asset_class)) security.name ??= instrument.description;
  }
  for (const { from, to } of swaps.filter(({ from }) => from.option)) options.set(to.conid, place(from));

  return { place, named: (symbol: string, currency: string | null) => byName.get(nameKey(symbol, currency)) };
}

export type Securities = ReturnType<typeof securityFinder>;

/** Groups items by their security, and within it by their position. */
export const byPosition = <Item>(items: Item[], placementOf: (item: Item) => { security: unknown; position: string }) =>
  concatenated(
    [...groupBy(items, (item) => placementOf(item).security).values()].map((own) =>
      own.length === 1 ? [own] : [...groupBy(own, (item) => placementOf(item).position).values()],
    ),
  );
