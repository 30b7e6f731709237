/** What a sub-agent must return, and whether it has. */

export const SUBAGENT_RULE =
  "Your caller sees only your last message. Whether or not you succeed, end by saying what you attempted, where it failed if it did, and what you verified and how.";

const FAILURE =
  /^(fail(s|ed|ure)?|error(ed)?|unsuccessful|unable|blocked|aborted|stuck|gave|cannot|(could|did|ca|was)n't|not)$/;
/** These answer a question, though they have only such words. */
const IS_DENIAL = /^\W*(it|this|that) (is|was|did|has) not\W*$|(not|n.t) (fail|error|blocked|stuck)/i;
/** Words that can surround a verdict, and name nothing. */
const FILLER = new Set(
  `i i'm it this that the a an my task attempt request job status result sorry unfortunately but has have had is am was
  be been could did can to do done up work complete completed finish finished succeed successful occurred`.split(
    /\s+/,
  ),
);

/** Whether an answer says that the work failed, and nothing more. "No.", "Not found." and "Two tests failed." are answers. */
export function isBareFailure(answer: string): boolean {
  const words = answer
    .toLowerCase()
    .replaceAll("’", "'")
    .split(/[^\p{L}\p{N}']+/u)
    .filter((word) => word && !FILLER.has(word));
  return words.length > 0 && words.every((word) => FAILURE.test(word)) && !IS_DENIAL.test(answer);
}
