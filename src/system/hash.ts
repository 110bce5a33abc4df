/** Sixteen hex digits that name a file after any text. Not for security: it spares the hook loading node:crypto. */
export function shortHash(text: string): string {
  let low = 0x811c9dc5;
  let high = 0x1b873593;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(high ^ code ^ (low >>> 15), 0x5bd1e995);
  }
  return [high ^ (high >>> 13), low].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
}

/** Twelve hex digits, different for every call in every process. */
export const freshId = (): string => shortHash(`${process.pid} ${process.hrtime()} ${Math.random()}`).slice(0, 12);
