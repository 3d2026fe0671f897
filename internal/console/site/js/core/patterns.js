// Writes names as the Java regular expressions that filters and signals take.

/** Returns an expression that matches a name, as one item of a list. Filters ignore case unless exactCase is set. */
export function literal(name, exactCase = false) {
  const escaped = name
    .replace(/[\\^$.|?*+()[\]{}]/g, '\\$&')
    // A list is cut at commas, and its items are trimmed.
    .replace(/[,\s\p{Cc}]/gu, character => `\\x{${character.codePointAt(0).toString(16)}}`);
  return exactCase ? `(?-i:${escaped})` : escaped;
}
