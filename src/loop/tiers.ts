import type { Context } from '../core/context.js';
import { COSTS } from '../core/judge.js';
import type { Gate } from './gate.js';
import { type Ruling, withStatus } from './ruling.js';

export interface TierOptions {
  readonly signal: AbortSignal;
  /** Whether a failure or an error spares the dearer judges. */
  readonly shortCircuit: boolean;
  /** Whether models may still be asked. */
  readonly canSpend?: () => boolean;
  readonly onRuling?: (ruling: Ruling) => void;
}

export interface TierResult {
  readonly rulings: readonly Ruling[];
  /** Model judges that had a say were left out, for lack of budget. */
  readonly unpaid: boolean;
}

/** Asks the gates, cheapest kind first. All of one kind are asked, so that their order in the list decides nothing. */
export async function askInTiers(gates: readonly Gate[], context: Context, options: TierOptions): Promise<TierResult> {
  const { signal, shortCircuit, canSpend = () => true, onRuling } = options;
  const rulings: Ruling[] = [];
  for (const cost of COSTS) {
    const tier = gates.filter((gate) => gate.cost === cost);
    if (tier.length === 0) continue;
    const failed = withStatus(rulings, 'FAIL');
    if (shortCircuit && failed.length + withStatus(rulings, 'ERROR').length > 0) break;
    if (cost === 'model' && !canSpend()) return { rulings, unpaid: true };
    const failedRules = failed.flatMap(({ issues }) => issues.map(({ message }) => message));
    const shown = failedRules.length > 0 ? { ...context, failedRules } : context;
    const ask = async (gate: Gate): Promise<Ruling> => {
      const ruling = await gate.ask(shown, signal);
      onRuling?.(ruling);
      return ruling;
    };
    if (cost === 'compute') for (const gate of tier) rulings.push(await ask(gate));
    else rulings.push(...(await Promise.all(tier.map(ask))));
  }
  return { rulings, unpaid: false };
}
