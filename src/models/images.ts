/** The image in a `data:` URL, or `undefined` for any other address. */
export function inlineImage(url: string): { readonly mediaType: string; readonly base64: string } | undefined {
  const [opening, mediaType] = /^data:(image\/[\w.+-]+);base64,/i.exec(url) ?? [];
  return opening && mediaType ? { mediaType, base64: url.slice(opening.length) } : undefined;
}
