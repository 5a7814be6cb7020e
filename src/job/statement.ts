import { isoInstant } from "../model/dates.ts";
import type { Observation, Origin, Reading } from "../model/observation.ts";
import { newestFirst } from "../portfolio/snapshot.ts";
import type { FlexDocument } from "../sources/flex/document.ts";
import { readStatement } from "../sources/flex/reader.ts";
import { forArchive } from "../sources/flex/redact.ts";
import { noPositions } from "../sources/flex/refusals.ts";
import { archive, compress } from "../store/archive.ts";
import type { Workspace } from "./workspace.ts";

export const newestDate = (readings: Reading[]): string => readings.toSorted(newestFirst)[0]?.as_of ?? "";

export function observed(
  { config, clock }: Workspace,
  readings: Reading[],
  origin: Origin,
  rawFile: string,
): Observation[] {
  const provenance = {
    origin: config.demo && origin !== "file" ? "demo" : origin,
    fetched_at: isoInstant(clock.now()),
  } as const;
  return readings.map((reading) => ({ ...reading, ...provenance, raw_files: [rawFile] }));
}

/** The one way in for a statement, downloaded or imported. Only one that reads well is archived. */
export async function takeStatement(
  workspace: Workspace,
  received: Buffer,
  document: FlexDocument,
  origin: Origin,
): Promise<Observation[]> {
  const compressing = compress([forArchive(received)]);
  const { readings } = readStatement(document);
  if (readings.length === 0) throw noPositions();
  return observed(
    workspace,
    readings,
    origin,
    archive(workspace.folder, newestDate(readings), "flex.xml", await compressing),
  );
}
