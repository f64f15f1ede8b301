import type { ComponentChildren, VNode } from 'preact';

export function Heading({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="heading">
      <h1>{title}</h1>
      {children}
    </div>
  );
}

interface ChoiceProps<Value extends string> {
  readonly label: string;
  readonly value: Value;
  readonly options: readonly (readonly [Value, string])[];
  readonly onChange: (value: Value) => void;
}

export function Select<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>): VNode {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value as Value)}>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Segments<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>): VNode {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

interface PolicyFilterProps {
  readonly names: readonly string[];
  /** Empty for all. */
  readonly value: string;
  readonly onChange: (name: string) => void;
}

export function PolicyFilter({ names, value, onChange }: PolicyFilterProps): VNode | null {
  if (names.length < 2) return null;
  const options = [['', 'All policies'] as const, ...names.map((name) => [name, name] as const)];
  return <Select label="Policy" value={value} options={options} onChange={onChange} />;
}
