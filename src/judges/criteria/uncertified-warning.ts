import type { Model } from '../../models/model.js';

let warned = false;

/** Says, once a process, that the default embedded models were not measured on users' own criteria. */
export function warnIfUnmeasured(model: Model): void {
  if (warned || !model.embedded?.isDefault) return;
  warned = true;
  process.emitWarning(
    `The model ${model.id} is small, and has not been measured on your own criteria, so its verdicts on them may be ` +
      'little better than chance: choose a stronger judge with --judge-model, or measure this one and certify it.',
    { type: 'VeridictWarning', code: 'VERIDICT_UNCERTIFIED_CRITERION' },
  );
}
