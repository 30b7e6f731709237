export function search(board, text) {
  return board.cards.filter((card) => card.title.includes(text));
}
