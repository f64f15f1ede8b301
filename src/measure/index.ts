export { type ComparedResult, type Comparison, compareResults } from './baseline.js';
export { type DataSet, type DataSetOptions, readDataSet } from './data/data-set.js';
export { type DataSetEvaluation, type EvaluateDataSetOptions, evaluateDataSet, type GivenRow } from './evaluate.js';
export { readBaseline } from './result-file.js';
export type { Drawn, Label, Row, RowResult } from './row.js';
export type { Interval, Rate } from './statistics/rate.js';
export { type Summary, summarize } from './summary.js';
