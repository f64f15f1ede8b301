import { z } from 'zod';
import { type Endpoint, endpoint } from '../endpoint.js';
import { logFrom } from '../given-context.js';
import { Refusal } from '../refusal.js';
import { JUDGMENT_FIELDS, JudgmentSchema, Problem } from '../schemas/parts.js';
import { JudgmentRequest } from '../schemas/runs.js';
import { sendJson } from '../send.js';
import { inTurn, policyNamed } from '../service.js';

const Unjudged = z.object({ ...JUDGMENT_FIELDS, ...Problem.shape }).meta({ id: 'JudgeFault' });

export const JUDGMENT_ENDPOINT: Endpoint = endpoint(
  {
    method: 'post',
    path: '/v1/judgments',
    operationId: 'createJudgment',
    summary: "Judge a text that already exists, by a policy's mandatory judges",
    role: 'caller',
    body: JudgmentRequest,
    answers: {
      200: { description: 'PASS, FAIL or ABSTAIN.', schema: JudgmentSchema },
      400: { description: 'The request is not valid, or lacks a field that a judge needs.', schema: Problem },
      502: { description: 'ERROR: a judge could not judge.', schema: Unjudged },
      504: { description: 'ERROR: the deadline was missed.', schema: Unjudged },
    },
  },
  async (context, { service, body: { policy: name, ...body } }) => {
    const policy = policyNamed(service, name);
    const request = logFrom(body);
    const { signal } = context.req.raw;
    const judgment = await inTurn(service, policy, signal, () => policy.judge.evaluate(request, { signal }));
    if (judgment.status !== 'ERROR') return sendJson(context, judgment);
    if (judgment.code === 'missing_context') throw new Refusal(400, judgment.reasoning);
    const status = judgment.code === 'timeout' ? 504 : 502;
    return context.json({ ...judgment, message: judgment.reasoning } as object, status);
  },
);
