// A module hook that hands vitest's main class to `vitest.cjs`. Not every version exports it.
const HAND_OVER = '\n;globalThis[Symbol.for("lineage.vitest")]?.(Vitest);';

function handOver(url, loaded) {
  if (!url.includes("/vitest/dist/") || loaded.format !== "module") return loaded;
  const source = typeof loaded.source === "string" ? loaded.source : new TextDecoder().decode(loaded.source);
  return /^(class Vitest|var Vitest = class) \{/m.test(source)
    ? { ...loaded, source: source + HAND_OVER }
    : loaded;
}

/** Serves both `register`, whose `next` gives a promise, and `registerHooks`. */
export function load(url, context, next) {
  const loaded = next(url, context);
  return loaded.then ? loaded.then((result) => handOver(url, result)) : handOver(url, loaded);
}
