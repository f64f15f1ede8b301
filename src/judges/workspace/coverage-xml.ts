import { shorten } from '../../text/quoting.js';
import {
  byFile,
  type Count,
  type CoverageMetric,
  type FileCounts,
  note,
  sumOf,
  type Tally,
  toCount,
  toLine,
  wasHit,
} from './coverage-tally.js';
import { type Attributes, walkXml, type XmlVisitor } from './xml.js';

const JACOCO_COUNTERS = { lines: 'LINE', branches: 'BRANCH', functions: 'METHOD' } as const;

export interface Coverage extends Count {
  readonly files: FileCounts;
}

interface Reader extends Pick<XmlVisitor, 'open'> {
  result(): Coverage;
}

/** Reads Cobertura or JaCoCo XML, whichever its root element shows. */
export async function readCoverageXml(xml: string, metric: CoverageMetric): Promise<Coverage> {
  const readers = new Map([
    ['coverage', cobertura(metric)],
    ['report', jacoco(metric)],
  ]);
  let root = '';
  function reader(): Reader {
    const found = readers.get(root);
    if (found) return found;
    throw new Error(`its root is <${shorten(root)}>, where Cobertura has <coverage> and JaCoCo has <report>`);
  }
  await walkXml(xml, {
    open(path, attributes) {
      root = path[0] ?? '';
      reader().open(path, attributes);
    },
  });
  return reader().result();
}

// The lines are counted, because the rates in the header are rounded.
function cobertura(metric: CoverageMetric): Reader {
  const tally: Tally = new Map();
  // Two packages of a merged report can each have an index.js.
  let owner = '';
  let file = '';
  let method = '';
  let methods = 0;

  function noteLine(attributes: Attributes): void {
    const line = `${owner}:${toLine(attributes.number)}`;
    const [, taken, branches] = /\((\d+)\/(\d+)\)/.exec(attributes['condition-coverage'] ?? '') ?? [];
    if (metric === 'lines') note(tally, file, line, wasHit(attributes.hits));
    else if (metric === 'branches' && branches) note(tally, file, line, Number(taken), Number(branches));
  }

  function open(path: readonly string[], attributes: Attributes): void {
    const element = path.at(-1);
    if (element === 'project') throw new Error('it is Clover XML, not Cobertura');
    if (element === 'package') owner = attributes.name ?? '';
    else if (element === 'class') file = attributes.filename ?? attributes.name ?? '';
    else if (element === 'method' && metric === 'functions') {
      method = String(methods++);
      note(tally, file, method, 0);
    } else if (element === 'line' && path.at(-3) === 'class') noteLine(attributes);
    else if (element === 'line' && path.at(-3) === 'method' && metric === 'functions') {
      note(tally, file, method, wasHit(attributes.hits));
    }
  }
  return { open, result: () => ({ ...sumOf(byFile(tally).values()), files: byFile(tally) }) };
}

// Every level repeats the counters of those beneath it, so only the report's own give the total.
function jacoco(metric: CoverageMetric): Reader {
  const files: FileCounts = new Map();
  let whole: Count = { covered: 0, total: 0 };
  let folder = '';
  let file = '';

  function open(path: readonly string[], { name = '', type, covered, missed }: Attributes): void {
    const element = path.at(-1);
    if (element === 'package') folder = name && `${name}/`;
    else if (element === 'sourcefile') file = folder + name;
    else if (element === 'counter' && type === JACOCO_COUNTERS[metric]) {
      const count = { covered: toCount(covered), total: toCount(covered) + toCount(missed) };
      if (path.length === 2) whole = count;
      else if (path.at(-2) === 'sourcefile') files.set(file, count);
    }
  }
  return { open, result: () => ({ ...whole, files }) };
}
