export const COLUMNS = ["todo", "doing", "done"];

export function createBoard() {
  return { cards: [] };
}
