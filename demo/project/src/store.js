import { writeFileSync } from "node:fs";

export function save(board, path) {
  writeFileSync(path, JSON.stringify(board));
}
