/** Shortcuts, and where the focus goes. All that a shortcut reaches is also in the tab order. */
import { linkTo } from "./route.ts";

const rows = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>("[data-row]")];
const search = (): HTMLElement | null => document.querySelector("[type=search]");
const keyOf = (row: Element): string => `${row.className} ${row.getAttribute("href")}`;

export function onShortcut(event: KeyboardEvent): void {
  const { key, target } = event;
  const typing = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (typing ? target !== search() || key !== "Enter" : !["j", "k", "/"].includes(key)) return;
  event.preventDefault();
  if (key !== "/") rowFromFocus(key === "k" ? "before" : "after")?.focus();
  else if (search()) search()?.focus();
  else location.hash = linkTo("overview", { find: 1 });
}

function rowFromFocus(side: "before" | "after"): HTMLElement | undefined {
  const focused = document.activeElement ?? document.body;
  const rowsAt = (position: number): HTMLElement[] =>
    rows().filter((row) => focused.compareDocumentPosition(row) & position);
  return side === "after"
    ? rowsAt(Node.DOCUMENT_POSITION_FOLLOWING).at(0)
    : rowsAt(Node.DOCUMENT_POSITION_PRECEDING).at(-1);
}

/** Saves the clicked row in the current history entry, so that Back can focus it again. */
export function onOpenRow({ target }: MouseEvent): void {
  const row = target instanceof Element && target.closest("a[data-row]");
  if (row) history.replaceState(keyOf(row), "");
}

/**
 * Sets the focus in a new view: on the row that the reader left it by, else on the search if `find`, else at
 * the top.
 */
export function focusOnArrival(main: HTMLElement | null, find: boolean): void {
  const wanted = rows().find((row) => keyOf(row) === history.state) ?? (find ? search() : null);
  (wanted ?? main)?.focus({ preventScroll: true });
  if (wanted) wanted.scrollIntoView({ block: "center" });
  else scrollTo(0, 0);
}
