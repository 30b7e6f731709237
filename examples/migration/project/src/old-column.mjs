export function nameFromOldColumn(row) {
  return row.name;
}
