// Builds the page of `lineage ui` into one script and one style sheet, which the command puts in its HTML.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "rolldown";

const SOURCE = "src/frontends/web/page";
const TARGET = "dist/web/page";
const BUNDLED = ["preact", "@fontsource-variable/ibm-plex-sans", "@fontsource/ibm-plex-mono"];

const read = (path) => readFileSync(path, "utf8");

export async function buildPage() {
  const { output } = await build({
    input: `${SOURCE}/main.tsx`,
    platform: "browser",
    tsconfig: `${SOURCE}/tsconfig.json`,
    write: false,
    output: { minify: true },
  });
  const [{ code }] = output;
  if (/<\/script|<!--/i.test(code)) throw new Error("The page's script would end its own element.");

  const style = read(`${SOURCE}/styles/page.css`)
    .replace(/@import "(.+)";/g, (_, name) => read(`${SOURCE}/styles/${name}`))
    .replace(
      /url\("(@.+\.woff2)"\)/g,
      (_, path) => `url("data:font/woff2;base64,${readFileSync(`node_modules/${path}`, "base64")}")`,
    );
  // An export is a copy of these packages too, so their licences travel inside the page.
  const licences = BUNDLED.map((name) => `${name}\n\n${read(`node_modules/${name}/LICENSE`)}`).join("\n");

  mkdirSync(TARGET, { recursive: true });
  writeFileSync(`${TARGET}/page.js`, code);
  // A browser hashes the text with its line ends made plain.
  writeFileSync(`${TARGET}/page.css`, `${style}\n/*\n${licences}*/\n`.replaceAll("\r", ""));
}
