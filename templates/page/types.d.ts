// The saved report, as far as the page reads it, and what render/page/script_data.py adds.
type Variables = Record<string, number>;
type Formula = (variables: Variables) => number;
type Pair = [number, number];
type Columns = Record<string, unknown>;
type Signals = Record<string, unknown>;
type Scope = "explorer" | "whole" | "model" | "source";
type Choice = "model" | "source" | "class";

interface Estimate {
  value: number | null;
  low?: number | null;
  high?: number | null;
  reason?: string;
  expected?: number;
}
interface Difference extends Estimate {
  p?: number | null;
  p_adjusted?: number;
  verdict?: string;
}
type Estimates = Record<string, Estimate>;

interface Sweep {
  threshold: number[];
  tp: number[];
  fp: number[];
  tp_rows?: number[];
  fp_rows?: number[];
  tp_cases?: number[];
  fp_cases?: number[];
  products?: Record<string, number[]>;
  units?: Pair;
  inflation?: Pair;
  scores?: number[];
  preferred?: number[];
  answers?: "all" | "near";
}
type Histogram = { start: number[]; end: number[]; positives: number[]; negatives: number[] };
type AmountSweep = {
  threshold: number[];
  tp?: number[] | null;
  fp?: number[] | null;
  low?: (number | null)[];
  high?: (number | null)[];
};
interface Decision {
  counts: Variables;
  metrics: Estimates;
}
interface Result {
  model: string;
  split: string | null;
  segment: Record<string, string | null> | null;
  fold: string | null;
  label: string | null;
  rows: number;
  threshold: number | null;
  metrics: Estimates;
  pooled?: number;
  counts?: Variables;
  review?: { threshold: number; positives: number; negatives: number };
  row_counts?: Variables;
  restated?: Estimates;
  amounts?: { cells: Variables | null; caught: Estimate; sweep?: AmountSweep };
  as_predicted?: Decision;
  safe?: unknown[];
  sweep?: Sweep;
  histogram?: Histogram;
  deciles?: { threshold: number[]; positives: number[]; negatives: number[] };
  calibration?: { quantile: Columns; upper?: Columns | null };
  decision_curve?: { probability: number[]; net_benefit: number[]; treat_all: number[] };
  confusion?: number[][];
  per_class?: Decision[];
  one_vs_rest?: Result[];
  confidence?: Sweep;
}
interface Comparison {
  model: string;
  split: string | null;
  label?: string;
  metrics: Record<string, Difference>;
  changes?: Variables | null;
  equal_flagged?: { threshold: number; changes: Variables };
  overlap?: { threshold: number[]; baseline_threshold: number[]; tp: number[]; fp: number[] };
}
interface Model {
  name: string;
  kind: string;
  single_precision: boolean;
}
interface SavedReport {
  segmentations: { model: string; split: string | null; column: string; reference?: Result["segment"] }[];
  models: Model[];
  labels: { name: string; models: Model[] }[];
  splits: (string | null)[];
  classes: string[];
  inclusive: boolean;
  lower_is_positive: boolean;
  level: number;
  sampling: { weighted: boolean; clustered: boolean };
  payoff: Variables | null;
  prevalence: number | null;
  results: Result[];
  comparisons: Comparison[];
}

interface Metric {
  name: string;
  style: string;
  direction: number;
  /** The largest change that there can be, if any is. */
  widest: number | null;
  undefined: string;
  /** Places in FORMULAS: the metric's own and, for a rate, those of its hits and its trials. */
  formula: number | null;
  rate: number[];
}
/** What Python says of a row, whatever the threshold: its classes, and its texts by name. */
interface RowLabels {
  kind: string;
  texts: Record<string, string>;
}
interface Chart {
  name: string;
  scope: Scope;
  /** For each view, a place in `frames`. */
  frames: (number | null)[];
}
interface Spec {
  width: number;
  padding: { left: number; right: number; top: number };
  data: { name: string }[];
  signals: { name: string }[];
}
interface PageData {
  start: Record<Choice, number>;
  challenger: number;
  gains: Variables;
  colours: string[];
  columns: string[];
  metrics: Record<string, Metric>;
  restated: Record<string, Metric>;
  downloaded: string[];
  /** The metrics that count reviews, if the report has a review band. */
  inBand: string[];
  gapMetrics: string[];
  weakMetrics: string[];
  tradeOffs: Record<string, string>;
  needed: Record<string, string>;
  constants: Variables;
  wilsonLow: number;
  wording: Record<string, string>;
  whiskerTops: number[];
  specs: Record<string, { spec: Spec; pointer: Record<string, number> }>;
  chartConfig: object | null;
  charts: Chart[];
  slider: (number | null)[];
  frames: { datasets: Record<string, Columns>; signals: Signals }[];
  parts: { scope: Scope; texts: number[] }[];
  texts: string[];
  tables: { scope: Scope; lists: number[]; most: number | null }[];
  lists: [string, number][][];
  labels: RowLabels[];
}

/** `kind` is max, limit or cost. A limit's value is a share, and its key may end in .low or .high. */
interface Goal {
  kind: string;
  key: string;
  value: number;
}

interface VegaView {
  data(name: string, rows: object[]): void;
  signal(name: string, value: unknown): void;
  scale(name: string): (value: number) => number;
  runAsync(): Promise<unknown>;
}
interface Window {
  vegaEmbed(holder: HTMLElement, spec: object, options: object): Promise<{ view: VegaView }>;
}
