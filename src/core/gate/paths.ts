import picomatch from "picomatch";

/** Matches paths from the repository's root against files, folders and globs. */
export function pathMatcherOf(patterns: readonly string[]): (path: string) => boolean {
  const clean = patterns.map((pattern) => pattern.replace(/^\.?\//, "").replace(/\/$/, "")).filter(Boolean);
  const globs = clean.flatMap((pattern) => [pattern, `${pattern}/**`]);
  const matches = globs.length > 0 ? picomatch(globs, { dot: true, nonegate: true }) : () => false;
  // A real name such as "app/[id].ts" would not match itself as a glob.
  return (path) =>
    clean.some((pattern) => path === pattern || path.startsWith(`${pattern}/`)) || matches(path);
}
