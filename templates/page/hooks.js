// Where the modules of features/ join in. Only a page that has the feature holds its module.

/** @typedef {import("./numbers/reading.js").Reading} Reading */

export const hooks = {
  /**
   * The variables of a result's review band, beside this threshold.
   * @type {(result: Result, threshold: number | null) => Variables}
   */
  band: () => ({}),
  /**
   * The interval of a metric that counts reviews.
   * @type {(reading: Reading, key: string) => number[] | undefined}
   */
  bandEnds: () => undefined,
  /**
   * A change between two models that the page has worked out, after any further test.
   * @type {(found: Difference, key: string) => Difference}
   */
  retested: (found) => found,
  /**
   * Each finds its pictures in a section, and gives a function that redraws them.
   * @type {((section: HTMLElement) => () => void)[]}
   */
  pictures: [],
  /** @type {(() => void)[]} */
  setUps: [],
};
