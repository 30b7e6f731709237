/** The current view is kept in the address's fragment, so links, Back and reload all work, in an export too. */
import { useEffect, useState } from "preact/hooks";
import { addressOf } from "../views/api.ts";

export interface PageRoute {
  view: string;
  fields: Partial<Record<string, string>>;
}

export function linkTo(view: string, fields: object = {}): string {
  return `#${addressOf(view, fields)}`;
}

/** Changes the address without adding a step for Back, as typing should not. The view hears of it at once. */
export function replaceRoute(view: string, fields: object): void {
  history.replaceState(history.state, "", linkTo(view, fields));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

function currentRoute(): PageRoute {
  const [view, search] = location.hash.slice(1).split("?");
  return { view: view || "overview", fields: Object.fromEntries(new URLSearchParams(search)) };
}

export function useRoute(): PageRoute {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => addEventListener("hashchange", () => setRoute(currentRoute())), []);
  return route;
}
