/** A regular expression that may run over several lines, and hold others. Line breaks and indentation do not count. */
export function pattern(text: TemplateStringsArray, ...parts: (string | RegExp)[]): RegExp {
  const sources = parts.map((part) => (typeof part === "string" ? part : `(?:${part.source})`));
  return new RegExp(String.raw(text, ...sources).replace(/\n */g, ""));
}
