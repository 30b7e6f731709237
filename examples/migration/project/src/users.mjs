import { nameFromOldColumn } from "./old-column.mjs";

export function displayName(row) {
  return row.display_name ?? nameFromOldColumn(row);
}
