// Lays JSON out for reading. It works on the text, because parsing would round numbers of over 53 bits.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;

/** Indents a valid JSON text, and changes none of its values. */
export function indent(json) {
  let depth = 0;
  const newLine = change => `\n${'  '.repeat(depth += change)}`;
  return json.match(TOKEN).map(token => {
    switch (token) {
      case '{': case '[': return token + newLine(+1);
      case '}': case ']': return newLine(-1) + token;
      case ',': return token + newLine(0);
      case ':': return ': ';
      default: return token;
    }
  }).join('');
}

/** Returns the payload of an indented record that has Connect's {schema, payload}, or else null. */
export function payloadOf(indented) {
  const [, payload] = indented.match(/^\{\n {2}"schema": [^]*?\n {2}"payload": ([^]*)\n\}$/) ?? [];
  return payload?.replaceAll('\n  ', '\n') ?? null;
}
