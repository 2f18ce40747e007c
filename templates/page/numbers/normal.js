// The normal distribution's tails, which JavaScript lacks.

/**
 * The chance of lying more than `z` standard deviations from the mean, either way.
 * @param {number} z
 */
export function twoTails(z) {
  const density = Math.exp((-z * z) / 2) * Math.sqrt(2 / Math.PI);
  if (z < 3) {
    // The middle is the density times z + z³/3 + z⁵/(3·5) + ...
    let sum = 0;
    for (let [term, odd] = [z, 3]; term > 1e-17; term *= (z * z) / odd, odd += 2) sum += term;
    return 1 - density * sum;
  }
  // Laplace's continued fraction: the density over z + 1/(z + 2/(z + ...)).
  let fraction = z;
  for (let depth = 80; depth > 0; depth--) fraction = z + depth / fraction;
  return density / fraction;
}

/** @type {Map<number, number>} */
const criticals = new Map();

/**
 * The critical value at a level. With several tests it is Bonferroni's.
 * @param {number} level
 */
export function critical(level, tests = 1) {
  const tails = (1 - level) / tests;
  let [low, high] = [0, criticals.get(tails) ?? 40];
  for (let step = criticals.has(tails) ? 0 : 60; step > 0; step--) {
    const middle = (low + high) / 2;
    if (twoTails(middle) > tails) low = middle;
    else high = middle;
  }
  criticals.set(tails, high);
  return high;
}
