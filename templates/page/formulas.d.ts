// render/scripts.py writes this module, from the formulas that a report uses.
export const FORMULAS: Formula[];
