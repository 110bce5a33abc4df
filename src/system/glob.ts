import picomatch from "picomatch";

/** As in `.gitignore`: a pattern with no slash fits at any depth, and one that names a folder covers what is in it. */
export function matchesGlob(path: string, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => {
    const bare = pattern.replace(/^\.?\//, "").replace(/\/+$/, "");
    const glob = pattern.replace(/\/+$/, "").includes("/") ? bare : `**/${bare}`;
    return bare !== "" && picomatch([glob, `${glob}/**`], { dot: true })(path);
  });
}

/** Branch names are matched whole: `main` is not `feature/main`. */
export const matchesBranch = (branch: string | undefined, patterns: readonly string[]): boolean =>
  branch !== undefined &&
  patterns.some(
    (pattern) => pattern === branch || (/[*?[{]/.test(pattern) && picomatch(pattern, { dot: true })(branch)),
  );
