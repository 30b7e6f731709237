export function addCard(board, title) {
  const id = Math.max(0, ...board.cards.map((card) => card.id)) + 1;
  const card = { id, title, column: "todo" };
  board.cards.push(card);
  return card;
}
