/** The place in the page is in the address's fragment, so links, Back and reload all work, in an export too. */
import { useEffect, useState } from "preact/hooks";
import { addressOf } from "../views/api.ts";

export interface Route {
  view: string;
  fields: Partial<Record<string, string>>;
}

export function linkTo(view: string, fields: object = {}): string {
  return `#${addressOf(view, fields)}`;
}

function currentRoute(): Route {
  const [view, search] = location.hash.slice(1).split("?");
  return { view: view || "overview", fields: Object.fromEntries(new URLSearchParams(search)) };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => addEventListener("hashchange", () => setRoute(currentRoute())), []);
  return route;
}
