import { sep } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { shorten } from '../../text/quoting.js';
import type { Toolchain } from './build-tools.js';
import { plainText } from './output.js';

const MAX_LINE_LENGTH = 400;
const MAX_PENDING_LENGTH = 8 * MAX_LINE_LENGTH;
const MAX_QUOTED_LENGTH = 6000;
const LINES_AFTER_PROBLEM = 14;
const LAST_LINES = 5;
// Where a run of lines that belong to one error ends, whichever the tool.
const NEXT_TOPIC = /^\s*(?:ok \d|✔|✓|PASS |# Subtest|Compiling |warning: |> Task |\[(?:INFO|WARNING)\])/;

export interface LogSummary {
  /** The first errors and failed tests, each with the lines that follow it. Empty if none was recognised. */
  readonly problems: string;
  /** The last lines after those. One that only looks like an error must not hide the cause, which tools print last. */
  readonly ending: string;
  readonly worked: boolean;
  readonly idle: boolean;
}

export interface LogReader {
  add(chunk: Buffer, stream: 'stdout' | 'stderr'): void;
  finish(): LogSummary;
}

interface Stream {
  readonly decoder: StringDecoder;
  /** The line that is not yet complete. */
  pending: string;
  /** How many more lines belong to the latest problem. */
  following: number;
  /** The last lines since one was quoted. */
  latest: string[];
}

/** Reads a log as it is printed, in constant memory, so that an error in the middle of a long one is not lost. */
export function readBuildLog(toolchain: Toolchain, folder: string): LogReader {
  const newStream = (): Stream => ({
    decoder: new StringDecoder(),
    pending: '',
    following: 0,
    latest: [],
  });
  const streams = { stdout: newStream(), stderr: newStream() };
  const quoted: string[] = [];
  const headings = new Set<string>();
  let room = MAX_QUOTED_LENGTH;
  let leftOut = 0;
  let worked = false;
  let idle = false;

  function read(printed: string, stream: Stream): void {
    const local = printed
      .slice(0, MAX_PENDING_LENGTH)
      .replaceAll(`file://${folder}/`, '')
      .replaceAll(folder + sep, '');
    const line = shorten(local, MAX_LINE_LENGTH).trimEnd();
    if (line === '') return;
    worked ||= toolchain.worked.test(line);
    idle ||= toolchain.idle?.test(line) ?? false;
    const isNoise = toolchain.noise?.test(line);
    if (!isNoise && toolchain.problem.test(line)) {
      // Many tools repeat their errors in a summary.
      const isNew = !headings.has(line);
      stream.following = isNew ? LINES_AFTER_PROBLEM + 1 : 0;
      if (isNew && room > 0) headings.add(line);
      else if (isNew) leftOut++;
    } else if (NEXT_TOPIC.test(line)) stream.following = 0;
    if (isNoise) return;
    if (stream.following === 0 || room <= 0) {
      if (stream.latest.push(line) > LAST_LINES) stream.latest.shift();
      return;
    }
    stream.latest = [];
    stream.following--;
    quoted.push(line);
    room -= line.length + 1;
  }

  function add(chunk: Buffer, name: 'stdout' | 'stderr'): void {
    const stream = streams[name];
    const text = stream.pending + stream.decoder.write(chunk);
    const end = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1;
    stream.pending = text.slice(end, end + MAX_PENDING_LENGTH);
    for (const line of plainText(text.slice(0, end)).split('\n')) read(line, stream);
  }

  function finish(): LogSummary {
    for (const stream of Object.values(streams)) read(plainText(stream.pending), stream);
    if (leftOut > 0) quoted.push(`[... ${leftOut} more lines of errors left out ...]`);
    const ending = [...streams.stdout.latest, ...streams.stderr.latest].join('\n');
    return { problems: quoted.join('\n'), ending, worked, idle };
  }
  return { add, finish };
}
