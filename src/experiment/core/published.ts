/** Tells from a manifest whether a registry may hold the project itself. */

/** For each manifest: where its package's name is, and what marks it as never published. */
const MANIFESTS: Record<string, { name: RegExp; unpublished?: RegExp }> = {
  "package.json": { name: /"name"\s*:\s*"([^"]+)"/, unpublished: /"private"\s*:\s*true/ },
  "composer.json": { name: /"name"\s*:\s*"([^"]+)"/ },
  "pyproject.toml": {
    name: /^\[(?:project|tool\.poetry)\]$[^]*?^name\s*=\s*["']([^"']+)/m,
    unpublished: /Private :: |^package(?:-mode)?\s*=\s*false/m,
  },
  "setup.cfg": { name: /^name\s*=\s*(\S+)/m, unpublished: /Private :: / },
  "setup.py": { name: /\bname\s*=\s*["']([^"']+)/, unpublished: /Private :: / },
  "Cargo.toml": { name: /^\[package\]$[^]*?^name\s*=\s*"([^"]+)/m, unpublished: /^publish\s*=\s*false/m },
  "go.mod": { name: /^module\s+(\S+\.\S+\/\S+)/m },
};

export const PUBLISHED_MANIFESTS = Object.keys(MANIFESTS);

/** The package's name, unless it has none or is marked as private. */
export function publishedName(file: string, text: string): string | undefined {
  const manifest = MANIFESTS[file];
  return manifest?.unpublished?.test(text) ? undefined : manifest?.name.exec(text)?.[1];
}
