import type { z } from 'zod';
import { isRecord } from '../../core/record.js';
import type { ProposedCall, StoredAction } from '../../store/actions.js';
import { holdAction } from '../actions.js';
import { type Endpoint, endpoint } from '../endpoint.js';
import { leadUpFrom } from '../given-context.js';
import { Refusal } from '../refusal.js';
import { Action, ActionHeaders, type Call, HoldRequest, SpendRequest } from '../schemas/actions.js';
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
function callFrom({ name, arguments: given }: z.output<typeof Call>): ProposedCall {
  let value = given ?? {};
  try {
    if (typeof value === 'string') value = JSON.parse(value);
  } catch {
    // The next line names the remedy.
  }
  if (!isRecord(value)) throw new Refusal(400, 'The field "action.arguments" must be an object, or its JSON as text.');
  return { name, arguments: value };
}

export const ACTION_ENDPOINTS: readonly Endpoint[] = [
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
      const order = {
        owner,
        policy: policyNamed(service, policy),
        request: leadUpFrom(given),
        action: callFrom(action),
      };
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
