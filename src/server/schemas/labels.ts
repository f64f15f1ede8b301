import { z } from 'zod';
import { role, time } from './parts.js';

const label = z.enum(['pass', 'fail']);

export const LabelRequest = z
  .strictObject({ label, note: z.string().max(10_000).optional().describe("Such as the customer's complaint.") })
  .meta({ id: 'LabelRequest' });

export const RunLabel = z
  .object({
    runId: z.string(),
    attempt: z.number().optional().describe("The draft that was served, else the last. Absent for a reviewer's edit."),
    label,
    note: z.string().optional(),
    by: z.string().describe('The name of the key that gave it.'),
    role,
    createdAt: time,
    drawn: z.literal(false).describe('The run was not drawn at random, so the label is no part of a fair sample.'),
    stands: z.boolean().describe("It is the latest, except that a caller's label never displaces a reviewer's."),
  })
  .meta({ id: 'RunLabel' });

export const RunLabels = z.object({ items: z.array(RunLabel) }).meta({ id: 'RunLabels' });
