import { z } from 'zod';
import { KINDS, suggestion } from '../policy/validate.js';
import { Refusal } from './refusal.js';

const FOR_THE_POLICY = ['workspace', 'criteria'];

/** Checks part of a request, and refuses it with 400 and one line. A schema's own messages follow the field's name. */
export function validated<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  part: 'field' | 'parameter' | 'header',
): z.output<Schema> {
  const result = schema.safeParse(value, { error: wordingOf });
  if (result.success) return result.data;
  const { issues } = result.error;
  // A misspelt field also makes the right one go missing, and is the better clue.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue);
  const path = issue.path.join('.').slice(0, 100);
  if (issue.code !== 'unrecognized_keys') throw new Refusal(400, `"${path}" ${issue.message}.`);
  const key = (issue.keys[0] ?? '').slice(0, 60);
  if (path !== '') throw new Refusal(400, `Unknown ${part} ${JSON.stringify(key)} in "${path}": remove it.`);
  if (FOR_THE_POLICY.includes(key)) throw new Refusal(400, `"${key}" cannot come from a request: remove it.`);
  const known = schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
  if (key === 'context' && known.includes('input')) {
    throw new Refusal(400, 'The body is itself the context: move the fields of "context" to the top.');
  }
  const remedy = suggestion(
    key,
    known,
    known.length > 0 ? `remove it, or use one of ${known.join(', ')}` : 'remove it',
  );
  throw new Refusal(400, `Unknown ${part} ${JSON.stringify(key)}: ${remedy}`);
}

function wordingOf(issue: z.core.$ZodRawIssue): string {
  const unit = issue.origin === 'string' ? ' characters long' : issue.origin === 'array' ? ' items long' : '';
  switch (issue.code) {
    case 'invalid_type':
      return `${issue.input === undefined ? 'is missing: send' : 'must be'} ${KINDS[issue.expected] ?? 'an object'}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'too_small':
      return `must be at least ${issue.minimum}${unit}`;
    case 'too_big':
      return `must be at most ${issue.maximum}${unit}`;
    default:
      return 'is not valid: see /openapi.json';
  }
}
