/** Shortcuts. All that they reach is also a link or a control in the tab order. */

export function onShortcut(event: KeyboardEvent): void {
  const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement;
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = event.key === "/" ? document.querySelector<HTMLElement>("[type=search]") : rowFor(event.key);
  if (!target) return;
  event.preventDefault();
  target.focus();
}

function rowFor(key: string): HTMLElement | undefined {
  if (key !== "j" && key !== "k") return undefined;
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const at = rows.findIndex((row) => row === document.activeElement);
  return rows[Math.max(0, at + (key === "j" ? 1 : -1))];
}
