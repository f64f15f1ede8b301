import type { z } from 'zod';
import { toAction } from '../../loop/guard/action.js';
import type { ProposedCall, StoredAction } from '../../store/actions.js';
import { checkAction, holdAction } from '../actions.js';
import { type Endpoint, endpoint } from '../endpoint.js';
import { leadUpFrom, refusing } from '../given-context.js';
import { Refusal } from '../refusal.js';
import { Action, ActionHeaders, type Call, CheckRequest, HoldRequest, SpendRequest } from '../schemas/actions.js';
import { Problem } from '../schemas/parts.js';
import { policyNamed } from '../service.js';
import { actionView } from '../views.js';
import { scopeOf } from './runs.js';

const NO_SUCH_ACTION = { 404: { description: "There is no such action, or it is another caller's.", schema: Problem } };

function found(action: StoredAction | undefined): object {
  if (!action) throw new Refusal(404, 'There is no action with this id: use the id that POST /v1/actions gave.');
  return actionView(action);
}

/** Models write a call's arguments as JSON text, and that is the same call as the object. */
function callFrom(given: z.output<typeof Call>): ProposedCall {
  return refusing(() => toAction(given));
}

export const ACTION_ENDPOINTS: readonly Endpoint[] = [
  endpoint(
    {
      method: 'post',
      path: '/v1/actions',
      operationId: 'checkAction',
      summary: "Judge a tool call by a policy's `actions`, before running it",
      role: 'caller',
      body: CheckRequest,
      headers: ActionHeaders,
      answers: { 200: { description: "The decision. A judge's error is a DENY.", schema: Action } },
    },
    async (context, { service, principal: { owner }, body, headers }) => {
      const { policy, action, timeout, ...given } = body;
      const order = { owner, policy: policyNamed(service, policy), timeout, key: headers['idempotency-key'] };
      const call = callFrom(action);
      const request = leadUpFrom({ ...call, id: action.id }, given);
      const { signal } = context.req.raw;
      return context.json(found(await checkAction(service, { ...order, request, action: call }, signal)));
    },
  ),
  endpoint(
    {
      method: 'post',
      path: '/v1/actions/hold',
      operationId: 'holdAction',
      summary: "Put a tool call before a person without judging it, as the application's own guard asks",
      role: 'caller',
      body: HoldRequest,
      headers: ActionHeaders,
      answers: { 200: { description: 'The held call.', schema: Action } },
    },
    async (context, { service, principal: { owner }, body, headers }) => {
      const { policy, action, feedback, judgments, timeout, ...given } = body;
      const call = callFrom(action);
      const order = { owner, policy: policyNamed(service, policy), request: leadUpFrom(call, given), action: call };
      const key = headers['idempotency-key'];
      return context.json(found(await holdAction(service, { ...order, feedback, judgments, timeout, key })));
    },
  ),
  endpoint(
    {
      method: 'get',
      path: '/v1/actions/{id}',
      operationId: 'getAction',
      summary: 'Get a checked tool call as it stands now. This spends no approval',
      role: 'caller',
      answers: { 200: { description: 'The call.', schema: Action }, ...NO_SUCH_ACTION },
    },
    async (context, { service, principal, id }) =>
      context.json(found(await service.store.getAction(id, scopeOf(principal)))),
  ),
  endpoint(
    {
      method: 'post',
      path: '/v1/actions/{id}/spend',
      operationId: 'spendAction',
      summary: 'Use up an approval, just before running the call',
      role: 'caller',
      body: SpendRequest,
      answers: {
        200: { description: 'ALLOW for exactly one request, and only for the very arguments.', schema: Action },
        ...NO_SUCH_ACTION,
      },
    },
    async (context, { service, principal, id, body }) =>
      context.json(found(await service.store.spendAction(id, callFrom(body.action), scopeOf(principal)))),
  ),
];
