// Readers for option values. Commander puts their complaints in its usage error.
import { InvalidArgumentError } from "commander";
import { parseDuration } from "../base/time.ts";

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
