export function moveCard(board, id, column) {
  const card = board.cards.find((each) => each.id === id);
  if (!card) throw new Error(`No such card: ${id}`);
  card.column = column;
  return card;
}
