/** Which of a session's prompts to remember as its last request. */

/** A shorter prompt, such as "yes" or "the second one", is kept together with the one before it. */
const SAYS_SOMETHING = 20;
/** Enough to hold whole any secret that begins in the part that is shown. */
const MAX_CHARACTERS = 4000;

export function withRequest(requests: readonly string[], prompt: string): string[] {
  const text = prompt.trim().slice(0, MAX_CHARACTERS);
  // The agent's own notifications come as prompts in tags.
  if (text === "" || /^<[\w-]+>/.test(text)) return [...requests];
  if (text.length >= SAYS_SOMETHING) return [text];
  return [...requests.filter(({ length }) => length >= SAYS_SOMETHING), text];
}
