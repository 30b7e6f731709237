/** Tells from a manifest whether a registry may hold the project itself. */
import { z } from "zod";

const jsonManifest = z.object({ name: z.string(), private: z.literal(false).optional() });

/** For each other manifest: where its package's name is, and what marks it as never published. */
const MANIFESTS: Record<string, { name: RegExp; unpublished?: RegExp }> = {
  "pyproject.toml": {
    name: /^\[(?:project|tool\.poetry)\]$[^]*?^name\s*=\s*["']([^"']+)/m,
    unpublished: /Private :: |^package(?:-mode)?\s*=\s*false/m,
  },
  "setup.cfg": { name: /^name\s*=\s*(\S+)/m, unpublished: /Private :: / },
  "setup.py": { name: /\bname\s*=\s*["']([^"']+)/, unpublished: /Private :: / },
  "Cargo.toml": { name: /^\[package\]$[^]*?^name\s*=\s*"([^"]+)/m, unpublished: /^publish\s*=\s*false/m },
  "go.mod": { name: /^module\s+(\S+\.\S+\/\S+)/m },
};

export const PUBLISHED_MANIFESTS = ["package.json", "composer.json", ...Object.keys(MANIFESTS)];

/** The package's name, unless it has none or is marked as private. */
export function publishedName(file: string, text: string): string | undefined {
  const manifest = MANIFESTS[file];
  if (manifest) return manifest.unpublished?.test(text) ? undefined : manifest.name.exec(text)?.[1];
  try {
    return jsonManifest.parse(JSON.parse(text)).name;
  } catch {
    return undefined;
  }
}
