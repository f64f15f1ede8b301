import { withoutAbsent } from '../core/record.js';
import { versionFor } from '../judges/grounding/versions.js';
import type { Evaluator } from '../loop/evaluator.js';
import { gatesOf } from '../loop/gate.js';
import type { LoopOptions, Retriever } from '../loop/settings.js';
import { type SupportPreset, supportPreset } from '../presets/support.js';
import { buildGuard } from './actions.js';
import { measured } from './certificate.js';
import { buildList, located, type Scope } from './entries.js';
import type { Resources } from './judge-type.js';
import { importFunction, readSchema } from './referenced.js';
import { type PolicySettings, usesPreset } from './settings.js';

/** A policy as the loop's options, less the generator. */
export type Assembled = Omit<LoopOptions<unknown>, 'generate'>;

/** Builds all that a policy's keys name. */
export async function assemble(settings: PolicySettings, scope: Scope): Promise<Assembled> {
  const { source, resources } = scope;
  const {
    $schema,
    service,
    providers,
    reasoningEffort,
    recordings,
    onCall,
    prices,
    certificate,
    generator,
    judge,
    preset: _,
    promptVersion,
    request,
    actions,
    mandatory,
    preferred,
    schema,
    evaluator,
    retrieve,
    ...plain
  } = settings;
  const covered = certificate === undefined ? scope : { ...scope, resources: measured(resources) };
  if (promptVersion !== undefined && !usesPreset(settings)) {
    throw source.error(
      ['promptVersion'],
      "promptVersion here is the preset's, and there is none: set it on each judge.",
    );
  }
  await located(source, ['promptVersion'], () => versionFor(promptVersion));
  const preset = usesPreset(settings) ? await presetOf(resources, promptVersion) : undefined;
  const required = [
    ...(preset?.mandatory ?? []),
    ...(await buildList(mandatory ?? [], 'mandatory', 'mandatory', covered)),
  ];
  const wished = (await buildList(preferred ?? [], 'preferred', 'plain', scope)).map((entry) => entry.judge);
  const screens = [...(preset?.request ?? []), ...(await buildList(request ?? [], 'request', 'mandatory', scope))];
  // Here a name that stands twice still has a line to point to.
  await located(source, ['request'], () => gatesOf(screens, 'request'));
  await located(source, ['mandatory'], () => gatesOf(required, 'mandatory'));
  await located(source, ['preferred'], () => gatesOf(wished, 'preferred'));
  return withoutAbsent({
    ...plain,
    instructions: [preset?.instructions, plain.instructions].filter(Boolean).join('\n\n') || undefined,
    evidenceReminder: preset?.evidenceReminder,
    maxAttempts: plain.maxAttempts ?? preset?.maxAttempts,
    request: screens.length > 0 ? screens : undefined,
    actions: actions && (await buildGuard(actions, scope)),
    mandatory: required,
    preferred: wished,
    schema: schema ? await located(source, ['schema'], () => readSchema(schema, resources)) : undefined,
    evaluator: evaluator
      ? await located(source, ['evaluator'], () => importFunction<Evaluator>(evaluator, resources))
      : undefined,
    retrieve: retrieve
      ? await located(source, ['retrieve'], () => importFunction<Retriever>(retrieve, resources))
      : undefined,
  });
}

/** Only version 1 screens requests with the judge itself, so version 2 does not load a writer just to judge. */
async function presetOf({ model }: Resources, promptVersion: number | undefined): Promise<SupportPreset> {
  const checker = await model(undefined, { promptVersion });
  const judge = versionFor(promptVersion, checker) === 1 ? await model(undefined) : checker;
  return supportPreset({ judge, checker, promptVersion });
}
