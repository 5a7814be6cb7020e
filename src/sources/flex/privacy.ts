import { idOf, type Row, text } from "./rows.ts";

/* What is known to name no person. The readers and the archive both ask here, so that the archive reads as the original. */

const HARMLESS_CASH =
  /^(?:dividends|payment in lieu of dividends|(?:871\(m\) )?withholding(?: tax)?|(?:broker|bond) interest \w+)$/i;
const CHARGE = /^(?:other fees|broker fees|commission adjustments|price adjustments)$/i;
const WITHIN_IBKR = /^(?:INTERNAL|INTERCOMPANY)$/i;
const IBKR_ACCOUNT = /^D?[UFI][\d*]+F?$/;

export const namesInstrument = (row: Row): boolean => (idOf(row.conid) ?? text(row.symbol)) !== null;

/** A fee that is not for an instrument can name the user or an advisor. */
export const isHarmlessCash = (row: Row): boolean =>
  HARMLESS_CASH.test(row.type ?? "") || (CHARGE.test(row.type ?? "") && namesInstrument(row));

/** The other side of a transfer may also be an account at a bank, or an alias. */
export const isOwnKindOfAccount = ({ type, account = "" }: Row): boolean =>
  IBKR_ACCOUNT.test(account) && (text(type) === null || WITHIN_IBKR.test(type ?? ""));
