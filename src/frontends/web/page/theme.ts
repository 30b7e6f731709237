/** Light or dark: the system's, until the reader switches. The choice outlasts a reload. */
import { readSaved, save } from "./saved.ts";

const { dataset } = document.documentElement;

export function restoreTheme(): void {
  const theme = readSaved("theme");
  if (theme) dataset.theme = theme;
}

export function switchTheme(): void {
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = dark ? "light" : "dark";
  dataset.theme = theme;
  save("theme", theme);
}
