import { ConfigError, messageOf } from '../core/errors.js';
import { selfEvaluating } from '../loop/self-evaluating.js';
import { parseModelName } from '../models/embedded/hub/names.js';
import { isEmbedded, loadModel } from '../models/load-model.js';
import { findPolicy } from '../policy/find.js';
import type { Policy } from '../policy/load.js';
import { webhookOf } from '../server/webhook.js';
import { EXIT, type ExitStatus } from './exit.js';
import { oneLine, printJson, say } from './terminal.js';
import { withPolicy } from './with-policy.js';

/** Checks policies as far as that goes without calling or fetching a model. The first mistake is thrown. */
export async function validate(given: readonly string[], { json }: { readonly json?: boolean }): Promise<ExitStatus> {
  const files = given.length > 0 ? given : [await findPolicy('.')];
  const policies = [];
  for (const file of files) {
    if (file === undefined) throw new ConfigError('There is no veridict.yaml here: name the policy file.');
    const checked = await withPolicy({ policy: file }, {}, (policy) =>
      check(policy).catch((thrown: unknown) => {
        throw thrown instanceof ConfigError && !thrown.message.includes(file)
          ? new ConfigError(`${file}: ${thrown.message}`)
          : thrown;
      }),
    );
    policies.push({ file, ...checked });
    if (json) continue;
    for (const warning of checked.warnings) say(`Warning: ${warning}`);
    console.log(oneLine(`${file} is valid.`));
  }
  if (json) printJson({ valid: true, policies });
  return EXIT.passed;
}

/** What this machine lacks is only a warning, since a policy is often checked where its secrets are not. */
async function check(policy: Policy): Promise<{ models: string[]; warnings: string[] }> {
  const { settings, generator, judges, optionsFor, rehearsed } = policy.outline;
  selfEvaluating({ ...rehearsed, generate: () => '' });
  const models = [...new Set([...(generator === undefined ? [] : [generator]), ...judges])];
  const warnings = new Set<string>();
  const ready = new Set<string>();
  for (const name of models) {
    try {
      if (isEmbedded(name)) await parseModelName(name);
      else {
        // A hosted model is not contacted until its first call.
        await (await loadModel(name, { ...optionsFor(name), recordings: undefined })).close?.();
        ready.add(name);
      }
    } catch (thrown) {
      if (!messageOf(thrown).startsWith('No key for ')) throw thrown;
      warnings.add(messageOf(thrown));
    }
  }
  await policy.outline.bot?.load().catch((thrown) => {
    if (!messageOf(thrown).includes('needs the environment variable')) throw thrown;
    warnings.add(messageOf(thrown));
  });
  if (judges.every((name) => ready.has(name))) await policy.judge();
  else if (settings.certificate)
    warnings.add('Whether the certificate fits the judges shows only once their models are loaded.');
  try {
    if (policy.service.webhook) webhookOf(policy.service.webhook, process.env);
  } catch (thrown) {
    warnings.add(messageOf(thrown));
  }
  return { models, warnings: [...warnings] };
}
