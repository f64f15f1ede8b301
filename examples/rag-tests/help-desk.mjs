// The application under test: it finds the best article, and has a model answer from it.

export const ARTICLES = [
  { id: 'returns', text: 'Unworn shoes can be returned within 14 days of delivery. A return label costs $6.' },
  { id: 'shipping', text: 'Standard shipping takes 3 to 5 working days. Shipping is free on orders over $80.' },
  { id: 'warranty', text: 'Boots have a warranty of 2 years. The warranty covers seams and soles, but not laces.' },
];

const wordsOf = (text) => new Set(text.toLowerCase().match(/[a-z]{4,}/g));

export function retrieve(question) {
  const shared = ({ text }) => [...wordsOf(question)].filter((word) => wordsOf(text).has(word)).length;
  return ARTICLES.toSorted((a, b) => shared(b) - shared(a)).slice(0, 1);
}

export async function answer(model, question) {
  const sources = retrieve(question);
  const { text } = await model.chat({
    messages: [
      { role: 'system', content: 'Answer the customer in one sentence, using only the article.' },
      { role: 'user', content: `Article: ${sources.map((source) => source.text).join('\n')}\n\nQuestion: ${question}` },
    ],
    temperature: 0,
    maxOutputTokens: 100,
  });
  return { text, sources };
}
