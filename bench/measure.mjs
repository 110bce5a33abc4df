// Timing. Every contender runs once in each round, so that a busy machine slows them all alike.

const WARM_UP = 3;

const sorted = (samples) => [...samples].sort((a, b) => a - b);

export const quantile = (samples, share) =>
  sorted(samples)[Math.min(samples.length - 1, Math.floor(samples.length * share))];

export const median = (samples) => quantile(samples, 0.5);

/** How many milliseconds the work took. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * `rows` maps a name to a function that takes a build and gives one sample. The result maps each name to a list of
 * samples for each build. The builds take turns at going first, since the second finds the machine's caches warm.
 */
export async function interleave(rounds, builds, rows) {
  const samples = Object.fromEntries(Object.keys(rows).map((name) => [name, builds.map(() => [])]));
  for (let round = -WARM_UP; round < rounds; round++) {
    const order = round % 2 ? [...builds].reverse() : builds;
    for (const [name, sample] of Object.entries(rows))
      for (const build of order) {
        const value = await sample(build);
        if (round >= 0) samples[name][builds.indexOf(build)].push(value);
      }
  }
  return samples;
}

/**
 * The median of the ratios within each round, with its 99% confidence interval. The interval is the sign test's, which
 * assumes nothing about the noise. It is 99% because a table has a dozen rows, and one would often miss 95% by chance.
 */
export function compare(ours, theirs) {
  const ratios = sorted(ours.map((value, round) => value / theirs[round]));
  const outside = Math.max(0, Math.floor((ratios.length - 2.576 * Math.sqrt(ratios.length)) / 2) - 1);
  return { ratio: median(ratios), low: ratios[outside], high: ratios.at(-1 - outside) };
}
