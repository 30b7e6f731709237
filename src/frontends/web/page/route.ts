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

function currentRoute(): PageRoute {
  const [view, search] = location.hash.slice(1).split("?");
  return { view: view || "overview", fields: Object.fromEntries(new URLSearchParams(search)) };
}

export function useRoute(): PageRoute {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => addEventListener("hashchange", () => setRoute(currentRoute())), []);
  return route;
}
