import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Filters } from '../route.js';

const TYPING_MS = 300;
const METADATA = 'metadata.';
const DAY = /^\d{4}-\d\d-\d\d$/;

/** The filters as the API takes them. A date in the address is a day of the reader's own time zone. */
export function queryOf({ since = '', until = '', ...rest }: Filters): Filters {
  const instant = (day: string, time: string): string => {
    const date = new Date(`${day}T${time}`);
    return DAY.test(day) && !Number.isNaN(date.getTime()) ? date.toISOString() : day;
  };
  return { ...rest, since: instant(since, '00:00:00.000'), until: instant(until, '23:59:59.999') };
}

export function Search({ filters, onChange }: { filters: Filters; onChange(part: Filters): void }): VNode {
  const [words, setWords] = useState(filters.q ?? '');
  const [pair, setPair] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => onChange({ q: words.trim() }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [words]);

  function submit(event: Event): void {
    event.preventDefault();
    const [, name, value] = /^\s*([^=:]+?)\s*[=:]\s*(.+?)\s*$/.exec(pair) ?? [];
    onChange({ q: words.trim(), ...(name && { [METADATA + name]: value }) });
    setPair('');
  }
  const day = (name: 'since' | 'until', label: string): VNode => (
    <label class="field day">
      {label}
      <input
        type="date"
        value={filters[name] ?? ''}
        onChange={(event) => onChange({ [name]: event.currentTarget.value })}
      />
    </label>
  );
  const chips = Object.entries(filters).filter(
    ([name, value]) => value && (name.startsWith(METADATA) || name === 'version'),
  );
  return (
    <search class="card">
      <form class="row search" onSubmit={submit}>
        <label class="field words">
          Search
          <input
            type="search"
            placeholder="Words of the question or the answer"
            dir="auto"
            maxLength={500}
            value={words}
            onInput={(event) => setWords(event.currentTarget.value)}
          />
        </label>
        {day('since', 'From')}
        {day('until', 'To')}
        <label class="field">
          Metadata
          <input
            placeholder="customer=42"
            pattern=".*\S.*[=:].*\S.*"
            title="A name, an equals sign and a value, such as customer=42."
            value={pair}
            onInput={(event) => setPair(event.currentTarget.value)}
          />
        </label>
        <button type="submit">Find</button>
      </form>
      {chips.length > 0 && (
        <div class="row">
          {chips.map(([name, value]) => (
            <button
              key={name}
              type="button"
              class="chip"
              title="Remove this filter"
              onClick={() => onChange({ [name]: '' })}
            >
              {name.replace(METADATA, '')} = {value} ×
            </button>
          ))}
        </div>
      )}
    </search>
  );
}
