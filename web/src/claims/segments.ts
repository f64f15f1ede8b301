export interface Stretch {
  readonly start: number;
  readonly end: number;
}

export interface Segment<Item> extends Stretch {
  readonly text: string;
  /** The items whose stretches cover it. */
  readonly items: readonly Item[];
}

/** Cuts a text wherever a stretch starts or ends, so that marks may overlap and every character is shown once. */
export function segmentsOf<Item>(
  text: string,
  items: readonly Item[],
  stretchOf: (item: Item) => Stretch | undefined,
): Segment<Item>[] {
  const placed = items.flatMap((item) => {
    const stretch = stretchOf(item);
    return stretch ? [{ item, start: stretch.start, end: stretch.end }] : [];
  });
  const inner = placed.flatMap(({ start, end }) => [start, end]).filter((cut) => cut > 0 && cut < text.length);
  const starts = [...new Set([0, ...inner])].sort((a, b) => a - b);
  return starts.map((start, index) => {
    const end = starts[index + 1] ?? text.length;
    const covering = placed.filter((one) => one.start <= start && one.end >= end);
    return { start, end, text: text.slice(start, end), items: covering.map(({ item }) => item) };
  });
}
