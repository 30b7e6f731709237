/** Light or dark: the system's, until the reader switches. The choice outlasts a reload. */
const { dataset } = document.documentElement;

/** A browser may refuse storage, and the page must work without. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(sessionStorage);
  } catch {}
}

export function restoreTheme(): void {
  withStorage((storage) => {
    const theme = storage.getItem("theme");
    if (theme) dataset.theme = theme;
  });
}

export function switchTheme(): void {
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = dark ? "light" : "dark";
  dataset.theme = theme;
  withStorage((storage) => storage.setItem("theme", theme));
}
