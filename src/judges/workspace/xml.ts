const MAX_DEPTH = 100;
// Test runners write a terminal's escapes as references, such as &#27;, which XML 1.0 forbids.
const CONTROL_REFERENCE = /&#(?:x0*(?:[0-8bcef]|1[\da-f])|0*(?:[0-8]|1[124-9]|2\d|3[01]));/gi;

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Each call gets the names of the open elements, from the root to the present one. */
export interface XmlVisitor {
  open(path: readonly string[], attributes: Attributes): void;
  text?(path: readonly string[], text: string): void;
  close?(path: readonly string[]): void;
}

/**
 * Walks one whole XML document without building its tree. Throws if it is cut off or malformed. No DTD is fetched and
 * no declared entity is expanded: a reference to one is an error.
 */
export async function walkXml(xml: string, visitor: XmlVisitor): Promise<void> {
  const parser = (await import('sax')).default.parser(true, { position: true });
  const path: string[] = [];
  let roots = 0;
  const refuse = (problem: string): never => {
    throw new Error(`its XML is cut off or malformed at line ${parser.line + 1} (${problem})`);
  };
  parser.onerror = (error) => refuse(error.message.split('\n')[0]?.replace(/\.$/, '') ?? '');
  parser.onopentag = ({ name, attributes }) => {
    if (path.length === 0 && ++roots > 1) refuse('A second root element');
    if (path.push(name.slice(name.indexOf(':') + 1)) > MAX_DEPTH) refuse(`Nested more than ${MAX_DEPTH} deep`);
    visitor.open(path, attributes as Attributes);
  };
  parser.ontext = (text) => visitor.text?.(path, text);
  parser.oncdata = parser.ontext;
  parser.onclosetag = () => {
    visitor.close?.(path);
    path.pop();
  };
  const toCharacter = (reference: string): string =>
    String.fromCharCode(Number(`0${reference.slice(2, -1).toLowerCase()}`));
  // In one piece, because between pieces the parser refuses an attribute past 64 KiB, as a failure's message can be.
  parser.write(xml.trimStart().replace(CONTROL_REFERENCE, toCharacter)).close();
  if (roots === 0) refuse('No root element');
}
