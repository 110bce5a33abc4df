// Where a call's bounded programs write, in the terms of one tree.
import type { Area } from "../store/records.ts";
import { matchesGlob } from "../system/glob.ts";
import { isUnder } from "../system/paths.ts";

export const isInAreas = (areas: readonly Area[] = [], file: string): boolean =>
  areas.some(
    ({ path, globs }) => isUnder(file, path) && (!globs || matchesGlob(file.slice(path ? path.length + 1 : 0), globs)),
  );
