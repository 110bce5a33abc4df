// Readers for option values. Commander puts their complaints in its usage error.
import { InvalidArgumentError } from "commander";
import { parseDuration } from "../system/time.ts";

/** In milliseconds. A bare number is seconds. */
export function asTime(written: string): number {
  const time = parseDuration(/^[\d.]+$/.test(written) ? `${written}s` : written);
  if (time === undefined) throw new InvalidArgumentError("Give a time such as 90s or 10m.");
  return time;
}

export function asCount(written: string): number {
  if (!/^[1-9]\d*$/.test(written)) throw new InvalidArgumentError("Give a whole number from 1 up.");
  return Number(written);
}

export const asCountUpTo =
  (most: number) =>
  (written: string): number => {
    if (asCount(written) > most) throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
    return Number(written);
  };

/** In milliseconds. It needs its unit: 14 could as well mean days as seconds. */
export function asAge(written: string): number {
  const age = written === "0" ? 0 : parseDuration(written);
  if (age === undefined) throw new InvalidArgumentError("Give an age such as 12h or 14d.");
  return age;
}

/** For an option that may be repeated. */
export const asList = (written: string, earlier: readonly string[] = []): string[] => [...earlier, written];
