/** A pipeline: what stands on one line, or on one side of `&&`. */
export interface Step {
  readonly text: string;
  /** Each command's words without their quotes, and without its variables and redirections. */
  readonly commands: readonly (readonly string[])[];
  /** The variables that it sets for later steps. */
  readonly sets: readonly string[];
}

const TOKEN = /#.*|\\\n|\n|&&|[;|]|(?:'[^']*'|"(?:[^"\\]|\\.)*"|\$\([^)]*\)|[^\s;|&\\]|\\.|&(?!&))+/g;
const ASSIGNMENT = /^(\w+)=/;

/** Splits the plain shell that a manual needs. Bash does the expanding. */
export function stepsOf(script: string): Step[] {
  const tokens = (script.match(TOKEN) ?? []).filter((token) => !token.startsWith('#') && token !== '\\\n');
  return splitAt(['\n', '&&', ';'], tokens).map((step) => {
    const commands = splitAt(['|'], step).map(wordsOf);
    const isSetting = commands[0]?.length === 0 || step[0] === 'export';
    return {
      text: step.join(' '),
      commands: isSetting ? [] : commands,
      sets: isSetting ? step.flatMap((token) => ASSIGNMENT.exec(token)?.[1] ?? []) : [],
    };
  });
}

function splitAt(separators: readonly string[], tokens: readonly string[]): string[][] {
  const parts: string[][] = [[]];
  for (const token of tokens) {
    if (separators.includes(token)) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.filter((part) => part.length > 0);
}

function wordsOf(tokens: readonly string[]): string[] {
  const from = tokens.findIndex((token) => !ASSIGNMENT.test(token));
  const to = tokens.findIndex((token) => /^\d?[<>]/.test(token));
  const words = from < 0 ? [] : tokens.slice(from, to < 0 ? undefined : to);
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
}
