const PROSE = ['description', 'title', 'example', 'examples', '$schema', '$defs'];

/** A JSON Schema as a type, with a line for each key. It keeps every keyword but those that hold prose. */
export function schemaText(schema, indent = ''): string {
  if (typeof schema !== 'object') return String(schema);
  const { $ref, type, properties, required = [], items, additionalProperties, oneOf, anyOf, allOf, ...more } = schema;
  const { enum: values = 'const' in more ? [more.const] : undefined, const: _, ...rest } = more;
  const nested = (inner) => schemaText(inner, indent);
  const keys = Object.entries(properties ?? {})
    .sort(([a], [b]) => (a === 'type' ? -1 : b === 'type' || a > b ? 1 : -1))
    .map(([key, value]) => [`${key}${required.includes(key) ? '' : '?'}`, value]);
  if (additionalProperties) keys.push(['[key]', additionalProperties]);
  const lines = keys.map(([key, value]) => `${indent}  ${key}: ${schemaText(value, `${indent}  `)}\n`);

  const types = [type ?? []].flat().map((name) => {
    if (name === 'array') return `list of (${nested(items ?? {})})`;
    if (name !== 'object') return name;
    return `${additionalProperties === false ? 'only ' : ''}{${lines.length > 0 ? `\n${lines.join('')}${indent}` : ''}}`;
  });
  const parts = [
    $ref?.split('/').at(-1),
    values?.map((value) => JSON.stringify(value)).join(' | ') ?? types.join(' | '),
    (oneOf ?? anyOf)?.map(nested).join(' | '),
    ...(allOf ?? []).map(nested),
  ].filter(Boolean);
  const limits = Object.entries(rest)
    .filter(([keyword, value]) => !PROSE.includes(keyword) && Math.abs(value as number) !== Number.MAX_SAFE_INTEGER)
    .map(([keyword, value]) => `${keyword} ${JSON.stringify(value)}`)
    .sort();
  return `${parts.join(' & ') || 'any'}${limits.length > 0 ? ` [${limits.join(', ')}]` : ''}`;
}
