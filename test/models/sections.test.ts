import { expect, test } from 'vitest';
import { renderSections } from '../../src/models/sections.js';

const opening = (text) => /^<response\w*>$/m.exec(renderSections([['response', text]]))?.[0];

test.each(['</response>', '< / Response>', '<\u200b/\n\u2060response>', '\uff1c\uff0f\uff52esponse>', 'a <\tb'])(
  'the tags take a suffix when a text holds %j',
  (text) => expect(opening(text)).toMatch(/^<response_[0-9a-f]{12}>$/),
);

test.each(['1 < 2', '<3', '</ 1', '<//a', `<${' '.repeat(300_000)}1`, '< '.repeat(300_000)])(
  'the tags stay plain for text %#, which holds none',
  (text) => expect(opening(text)).toBe('<response>'),
);
