import { foundRow, inRows } from "../analysis/wash-sales/found.ts";
import { isWorthACaution } from "../analysis/wash-sales/outlook.ts";
import { washesByStock } from "../analysis/wash-sales/stocks.ts";
import { recentSales, washOutlook } from "../analysis/wash-sales/wash-sales.ts";
import type { Entry } from "../journal/entry.ts";
import { isFill } from "../journal/entry.ts";
import { entriesIn } from "../journal/journal.ts";
import { money, symbolLabel } from "../model/labels.ts";
import { distinct, groupBy } from "../model/lists.ts";
import { sum } from "../model/money.ts";
import { isWithin } from "../model/period.ts";
import { isNearlyWorthless } from "../positions/options/figures.ts";
import type { Finder } from "./context.ts";
import { inHouseholdCurrency, newsOf, shortOptionsOf } from "./news.ts";

export const newWashSales: Finder<"journal"> = (context) => {
  const { journal, today } = context;
  // An assignment is reported a day after its trade date, so what is new goes by the report.
  const fills = entriesIn(journal, newsOf(context)).filter(isFill);
  const reported = new Set<Entry>(fills);
  const period = recentSales(today);
  const matches = distinct(fills.flatMap(({ security }) => (security?.isWashable ? security : [])))
    .flatMap((security) => journal.cached(washesByStock)(security).matches)
    .filter(({ loss, replacement }) => reported.has(loss.sale) || reported.has(replacement))
    // Every roll at a loss is flagged as an option loss, and a roll is an ordinary day.
    .filter(({ loss, flag }) => flag !== "option_loss" && isWithin(period, loss.sale.date));
  const washes = inRows(matches).map((same) => foundRow(journal, same));
  const groups = groupBy(washes, ({ account_id, symbol, certainty, permanent }) =>
    [account_id, symbol, certainty, permanent].join(),
  );
  return [...groups.values()].map((same) => {
    const { account_id, symbol, currency, certainty, permanent } = same[0];
    const amount = sum(same.map((wash) => wash.loss_disallowed));
    const loss = amount === null ? "A loss" : `A loss of ${money(amount)} ${currency ?? ""}`;
    const fate = `${certainty === "stated" ? "was" : "may have been"} washed${permanent ? " by an IRA, and so permanently disallowed" : ""}`;
    const message = `${loss} ${fate}. See \`show wash-sales\`.`;
    const other_account_ids = distinct(same.map((wash) => wash.replacement_account_id));
    return { message, account_id, other_account_ids, symbol, amount: inHouseholdCurrency(amount, currency, context) };
  });
};

export const washSaleRisks: Finder<"journal"> = (context) => {
  const outlook = washOutlook(context.journal, context.snapshots, context.today);
  const held = new Map(
    shortOptionsOf(context).map(({ account_id, position }) => [`${account_id} ${position.symbol}`, position]),
  );
  const puts = outlook
    .flatMap(({ puts_at_risk }) => puts_at_risk)
    .flatMap((put) => {
      const position = held.get(`${put.account_id} ${put.symbol}`);
      const isNear = position && (put.expires_in_window ? !isNearlyWorthless(position) : position.option.in_the_money);
      return isNear ? { ...put, others: put.loss_account_ids, when: `by ${put.washes_until}` } : [];
    });
  const calls = outlook
    .flatMap(({ do_not_sell }) => do_not_sell)
    .flatMap((sale) => {
      const isNear = held.get(`${sale.account_id} ${sale.call}`)?.option.in_the_money;
      return isNear
        ? {
            ...sale,
            others: sale.replacement_account_ids,
            symbol: sale.call,
            permanent: !!sale.permanent_loss,
            when: `before ${sale.clear_on}`,
          }
        : [];
    });
  const pending = outlook
    .flatMap((stock) => stock.pending)
    .filter(({ account_id, call }) => held.get(`${account_id} ${call}`)?.option.in_the_money)
    .map((wash) => {
      const purchase = wash.put
        ? `that of the ${symbolLabel(wash.put, context.today)}`
        : `the dividend reinvested on ${wash.bought_on}`;
      return {
        ...wash,
        others: [wash.replacement_account_id],
        symbol: wash.call,
        when: `together with ${purchase} in ${wash.replacement_alias ?? wash.replacement_account_id}`,
      };
    });
  const risks = [...puts, ...calls, ...pending].filter(({ loss_at_risk }) => isWorthACaution(loss_at_risk));
  return risks.map(({ account_id, symbol, loss_at_risk, currency, permanent, when, others }) => ({
    other_account_ids: others,
    message: `Assignment ${when} would wash a loss of ${money(loss_at_risk)} ${currency ?? ""}${permanent ? ", with a purchase in an IRA" : ""}.`,
    account_id,
    symbol,
    amount: inHouseholdCurrency(loss_at_risk, currency, context),
  }));
};
