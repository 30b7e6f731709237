/** Seeded random numbers, so that an experiment's order and its report come out the same every time. */

const MODULUS = 2 ** 31 - 1;

/** Draws whole numbers below a bound, by the Park-Miller generator. */
export function seededRandom(seed: number): (below: number) => number {
  let state = seed % MODULUS || 1;
  return (below) => {
    state = (state * 48_271) % MODULUS;
    return state % below;
  };
}

/**
 * The order of the arms in the pair numbered `pair`, from 0. Pairs come in blocks, in each of which
 * every arm takes every place once, so an experiment is balanced wherever it stops.
 */
export function armOrder(seed: number, arms: number, pair: number): number[] {
  const draw = seededRandom(seed);
  let order: number[] = [];
  for (let block = 0; block <= pair / arms; block++) {
    order = [];
    for (let arm = 0; arm < arms; arm++) order.splice(draw(arm + 1), 0, arm);
  }
  const turn = pair % arms;
  return [...order.slice(turn), ...order.slice(0, turn)];
}
