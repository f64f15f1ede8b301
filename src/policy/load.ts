import { type Duration, toMilliseconds } from '../core/duration.js';
import type { Cost, Judge } from '../core/judge.js';
import { requireKnownOptions } from '../core/options.js';
import { isRecord } from '../core/record.js';
import { type ActionGuard, type ActionGuardOptions, guardOf } from '../loop/guard/guard.js';
import { judgedOnce } from '../loop/once.js';
import { type Assistant, selfEvaluating } from '../loop/self-evaluating.js';
import type { LoopOptions } from '../loop/settings.js';
import { lateWarning } from '../loop/stream/gates.js';
import { versionUnder } from '../measure/calibration/certificate.js';
import type { ModelCall } from '../models/call-listener.js';
import { isEmbedded, type LoadModelOptions, loadModel } from '../models/load-model.js';
import { buildGuard, checkActionKeys } from './actions.js';
import { type Assembled, assemble } from './assemble.js';
import { type Bot, readBot } from './bot.js';
import { callOptions } from './call-options.js';
import { readCertificate, underCertificate } from './certificate.js';
import { located, type Scope } from './entries.js';
import { type ModelPool, modelPicker, modelPool, unloadedModel, versionRecorded } from './models.js';
import { atCommit, ON_DISK } from './origin.js';
import { readServiceSettings, type ServiceSettings } from './service-settings.js';
import { POLICY_FIELDS, type PolicySettings, SERVER_FIELDS, usesPreset } from './settings.js';
import { builtInSource, parseSource, type Source } from './source.js';
import { readFields } from './validate.js';

export interface PolicyOptions {
  /** In place of the policy's generator. It is the judge too, unless one is named. */
  readonly model?: string;
  /** In place of the policy's judge. */
  readonly judgeModel?: string;
  /** Further mandatory criteria. With no policy file, they take the place of the `support` preset. */
  readonly criteria?: readonly string[];
  /** In place of the policy's time-out. */
  readonly timeout?: Duration;
  /** The commit from which an agent's work started. The policy is read from it, so that the agent cannot edit it. */
  readonly base?: string;
  /** The folder whose repository holds `base`. Default: the current one. */
  readonly workspace?: string;
  /** Gives the judges as they are without the policy's certificate, as calibrating them needs. */
  readonly ignoreCertificate?: boolean;
  /** Stops the fetching and loading of models. */
  readonly signal?: AbortSignal;
}

/** What `loadPolicy` gives. Its models are fetched and loaded when first needed, and only those that are needed. */
export interface Policy {
  /** The loop under this policy. `generate` takes the place of its generator, which is then loaded only if it judges. */
  assistant(options?: {
    readonly generate?: LoopOptions['generate'];
    readonly approver?: LoopOptions['approver'];
  }): Promise<Assistant<unknown>>;
  /** The guard that `actions` describes. It loads only the models that its own judges ask. */
  guard(options?: ActionGuardOptions): Promise<ActionGuard>;
  /** The mandatory judges as one, for text or work that already exists. */
  judge(): Promise<Judge>;
  /** Frees the models. */
  close(): Promise<void>;
  /** @internal The loop's options. `callsAtOnce` bounds each hosted model that is not loaded yet. */
  loop(callsAtOnce?: CallsAtOnce): Promise<LoopOptions<unknown>>;
  /** @internal The loop's options without a generator, for a middleware. */
  checks(): Promise<Assembled>;
  /** @internal */
  readonly service: ServiceSettings;
  /** @internal The name of the model or the bot that writes drafts. */
  readonly generator: string;
  /** @internal What the models' calls have cost so far, if the policy prices them all. */
  cost(): number | undefined;
  /** @internal */
  readonly outline: Outline;
}

/** @internal What is known of a policy before any of its models is loaded. */
interface Outline {
  readonly settings: PolicySettings;
  /** The model that writes, if a model does. */
  readonly generator?: string;
  /** The bot that writes, if one does. */
  readonly bot?: Bot;
  /** The models that judge. */
  readonly judges: readonly string[];
  optionsFor(model: string): LoadModelOptions;
  /** The files that it names, by their absolute paths. */
  readonly files: ReadonlySet<string>;
  /** It has rules for calls, and names nothing that writes or judges an answer. */
  readonly isForLogs: boolean;
  /** The loop's options, with stand-ins for the models. */
  readonly rehearsed: Assembled;
}

type CallsAtOnce = (model: string) => number | undefined;

const OPTIONS = ['model', 'judgeModel', 'criteria', 'timeout', 'base', 'workspace', 'ignoreCertificate', 'signal'];

// The nearest key to these is "instructions", which no judge takes for evidence.
const INFORMATION_KEYS = ['evidence', 'information', 'info', 'knowledge'];

const DEFAULT_TIMEOUT = { hosted: '3m', embedded: '10m', builds: '1h' } as const;

/**
 * Reads and checks a policy file, in YAML or JSON. With no path it gives the built-in `support` preset.
 *
 * @example const assistant = await (await loadPolicy('veridict.yaml')).assistant();
 */
export async function loadPolicy(path?: string, options: PolicyOptions = {}): Promise<Policy> {
  requireKnownOptions('loadPolicy()', options, OPTIONS);
  return policyFrom(path, options);
}

/** A policy of these keys that stands in no file. A certificate for it also fits a file that says the same. */
export function builtInPolicy(keys: object, options: PolicyOptions): Promise<Policy> {
  return policyFrom(undefined, options, keys);
}

async function policyFrom(path: string | undefined, options: PolicyOptions, builtIn: object = {}): Promise<Policy> {
  const origin = options.base === undefined ? ON_DISK : await atCommit(options.workspace ?? '.', options.base);
  const source = path === undefined ? builtInSource(builtIn) : parseSource(await origin.read(path), path);
  const written = (source.value as { generator?: unknown } | null)?.generator;
  const ownBot = isRecord(written)
    ? await readBot(written, source, (file): Promise<string> => files.file(file))
    : undefined;
  const bot = options.model === undefined ? ownBot : undefined;
  const settings = settingsIn(source, options, path !== undefined);
  const service = readServiceSettings(settings.service, source);
  const generator = options.model ?? (typeof settings.generator === 'string' ? settings.generator : 'local');
  const judge = options.judgeModel ?? settings.judge ?? generator;

  const keyVariables = Object.values(settings.providers ?? {}).flatMap(({ keyEnv }) => keyEnv ?? []);
  const paths = new Set<string>();
  async function file(relative: string): Promise<string> {
    const absolute = await origin.locate(path ?? '.', relative);
    paths.add(absolute);
    return absolute;
  }
  const files = { file, base: origin.base, keyVariables };
  const optionsFor = await callOptions(settings, { source, resources: files }, generator);

  const named = options.ignoreCertificate ? undefined : settings.certificate;
  const certificate =
    named && (await located(source, ['certificate'], async () => readCertificate(await files.file(named))));
  const selected =
    (certificate ? versionUnder(certificate.certificate) : undefined) ??
    (await located(source, ['recordings'], () => versionRecorded(optionsFor('local'))));

  const costs = new Set<Cost | undefined>();
  const scopeOf = (models: ModelPool): Scope => ({
    source,
    costs,
    resources: {
      model: modelPicker(models, judge, selected),
      ...files,
    },
  });
  const assembleWith = (models: ModelPool): ReturnType<typeof assemble> => assemble(settings, scopeOf(models));

  const rehearsal = modelPool(unloadedModel);
  const rehearsed = await assembleWith(rehearsal);
  await located(source, [], () => judgedOnce('policy', rehearsed));
  const warning = settings.stream && lateWarning(rehearsed);
  if (warning) process.emitWarning(`${path ?? 'The policy'}: ${warning}`, 'VeridictWarning');
  const givenTimeout = options.timeout ?? settings.timeout;
  if (givenTimeout !== undefined) toMilliseconds(givenTimeout);

  let cost = settings.prices ? 0 : Number.NaN;
  function addCost(call: ModelCall, listener?: (call: ModelCall) => unknown): unknown {
    cost += call.cost ?? (isEmbedded(call.model) ? 0 : Number.NaN);
    return listener?.(call);
  }

  let callsAtOnce: CallsAtOnce | undefined;
  // A time-out that the user set also replaces a hosted call's default, which could be the shorter.
  const models = modelPool((name) =>
    loadModel(name, {
      ...optionsFor(name),
      ...(settings.prices && { onCall: (call: ModelCall) => addCost(call, optionsFor(name).onCall) }),
      signal: options.signal,
      ...(!isEmbedded(name) && { timeout: givenTimeout, concurrency: callsAtOnce?.(name) }),
    }),
  );
  // Only a loaded model has a fingerprint, so the rehearsal cannot tell whether the certificate still holds.
  async function assembleLoaded(): Promise<Assembled> {
    const plain = await assembleWith(models);
    return certificate
      ? located(source, ['certificate'], () => underCertificate(plain, certificate, path ?? '.'))
      : plain;
  }
  let assembled: Promise<Assembled> | undefined;
  async function ready(names: readonly string[]): Promise<Assembled> {
    // Hosted models first: a missing key should not wait for a download.
    const inOrder = names.toSorted((a, b) => Number(isEmbedded(a)) - Number(isEmbedded(b)));
    for (const name of inOrder) await models.get(name);
    assembled ??= assembleLoaded();
    return { ...(await assembled), timeout: givenTimeout ?? defaultTimeout(names, costs) };
  }

  // The preset stands in only so that no answer goes unverified. A log of calls needs none.
  const isActionsAlone = !!settings.actions && settings.preset === undefined && usesPreset(settings) && !certificate;

  async function guard(guardOptions: ActionGuardOptions = {}): Promise<ActionGuard> {
    if (!settings.actions) throw source.error([], 'The policy has no "actions": list each tool there, with its rules.');
    return guardOf((await buildGuard(settings.actions, scopeOf(models))).tools, guardOptions);
  }

  async function loop(bound?: CallsAtOnce): Promise<LoopOptions<unknown>> {
    callsAtOnce ??= bound;
    if (bot) {
      const generate = await bot.load();
      // Asking again a bot that is not told what was wrong would only repeat its actions.
      return {
        ...(await ready(rehearsal.names())),
        generate,
        ...(!bot.revises && { maxAttempts: settings.maxAttempts ?? 1 }),
      };
    }
    return { ...(await ready([generator, ...rehearsal.names()])), generate: await models.get(generator) };
  }

  return {
    service,
    generator: bot?.name ?? generator,
    cost: () => (Number.isNaN(cost) ? undefined : cost),
    outline: {
      settings,
      generator: bot ? undefined : generator,
      bot,
      judges: rehearsal.names(),
      optionsFor,
      files: paths,
      isForLogs: isActionsAlone && (options.model ?? settings.generator) === undefined,
      rehearsed,
    },
    loop,
    checks: () => ready(rehearsal.names()),
    async assistant(own = {}) {
      requireKnownOptions('assistant()', own, ['generate', 'approver']);
      const { generate, approver } = own;
      const options = generate === undefined ? await loop() : { ...(await ready(rehearsal.names())), generate };
      return selfEvaluating({ ...options, approver });
    },
    guard,
    async judge() {
      return judgedOnce(
        'policy',
        isActionsAlone ? { actions: await guard(), timeout: givenTimeout } : await ready(rehearsal.names()),
      );
    },
    close: models.close,
  };
}

function settingsIn(source: Source, { criteria = [] }: PolicyOptions, isFile: boolean): PolicySettings {
  if (source.value == null)
    throw source.error([], 'The policy is empty: add a "mandatory" list, or "preset: support".');
  const misplaced = INFORMATION_KEYS.find((key) => Object.hasOwn(source.value as object, key));
  if (misplaced !== undefined) {
    const remedy = 'send it with each request, as --info-file does, or name a module that returns it under "retrieve"';
    throw source.error([misplaced], `A policy holds no ${misplaced}: ${remedy}.`);
  }
  const { providers } = source.value as { providers?: unknown };
  // Each server is read by itself first, so that a mistyped key in it gets its line and the nearest valid key.
  for (const [name, server] of Object.entries(isRecord(providers) ? providers : {})) {
    readFields(SERVER_FIELDS, server, { source, path: ['providers', name], subject: `the provider ${name}` });
  }
  checkActionKeys(source);
  const settings = readFields(POLICY_FIELDS, source.value, { source, path: [], subject: 'the policy' });
  if (criteria.length === 0) return settings;
  const preset = isFile && usesPreset(settings) ? 'support' : undefined;
  return {
    ...settings,
    preset,
    mandatory: [...(settings.mandatory ?? []), ...criteria.map((criterion) => ({ criterion }))],
  };
}

function defaultTimeout(models: readonly string[], costs: ReadonlySet<Cost | undefined>): Duration {
  if (costs.has('compute')) return DEFAULT_TIMEOUT.builds;
  return models.some(isEmbedded) ? DEFAULT_TIMEOUT.embedded : DEFAULT_TIMEOUT.hosted;
}
