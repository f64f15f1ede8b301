import { basename, extname } from 'node:path';
import { z } from 'zod';
import { COSTS, defineJudge, type JudgeFunction, requireJudge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { duration, text } from '../fields.js';
import { type JudgeType, judgeType } from '../judge-type.js';
import { importExport } from '../referenced.js';

export const MODULE_TYPE: JudgeType = judgeType(
  "A user's own judge: a module exports a judge, a judge's function, or a function that makes a judge of `options`.",
  {
    path: text,
    export: text.optional(),
    options: z.record(z.string(), z.unknown()).optional(),
    cost: z.enum(COSTS).optional(),
    timeout: duration.optional(),
  },
  async ({ path, export: name = 'default', options, cost, timeout }, tools) => {
    const exported = await importExport(path, name, tools);
    let judge = exported;
    if (typeof exported === 'function') {
      const defaultName = name === 'default' ? basename(path, extname(path)) : name;
      judge = options ? await exported(options) : defineJudge(defaultName, exported as JudgeFunction);
    }
    requireJudge(judge, `The export "${name}" of ${path}`);
    const { description, fingerprint, models, incremental } = judge;
    const evaluate = judge.evaluate.bind(judge);
    return builtInJudge(judge.name, evaluate, {
      description,
      fingerprint,
      models,
      incremental,
      cost: cost ?? judge.cost,
      timeout,
    });
  },
);
