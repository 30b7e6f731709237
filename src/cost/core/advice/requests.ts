/** Picks, from all that a person said to a session, the requests and rules that a new one needs. */
import { oneLine } from "../../../core/text.ts";
import type { Story } from "../../../core/transcript/story.ts";

export interface Request {
  at: number;
  text: string;
  /** For a reply that cannot be understood alone: the agent's question, with the options that it chose. */
  question?: string;
  /** For what was said within a turn: the request that began that turn. */
  during?: string;
}

/** Words that name no work: assent, pointers at the agent's last message, and the chores that end a change. */
const EMPTY_WORDS = new Set(
  `a about actually again ahead all also alright an and any are as asked at awesome b back be both but c can carry commit
  continue cool could d did do does done fine first fix for fourth from go going good great had has have hmm how i
  i'd i'm if in is it it's its just keep last left let let's lets lgtm like looks maybe me my nah next nice no nope not now of
  off oh ok okay on one ones option options or perfect pick please proceed push rest resume retry right run same second should so
  sounds stopped sure task thank thanks that that's the them then there these think third this those to too try up us was we well
  were what where which why will with work working would yeah yep yes you your yup`.split(/\s+/),
);
const CHORE = /\b(commit|push|fix|run)\b/i;
const OPENS_AS_REPLY = /^\W*(y(es|eah|ep|up)|no(pe)?|nah|ok(ay)?|sure|option \w|\d|[a-d][.)])(\W|$)/i;
const DECLINES = /^\W*(no(pe)?|nah|not|never|don['’]?t|do not|leave|skip|(maybe )?later)\b/i;
/** Wording that asks for work, even in a question or after a refusal. */
const ASKS_FOR_WORK =
  /\b(?:(?:can|could|would|shall|should)(?:n['’]t)? (?:you|we|there)(?! (?:please )?(?:explain|tell))|let['’]?s|should(?![^.]*\?)|instead|(?:how|what) about|why (?:not|don['’]?t))\b|(?:^|[.,;:!?] |\n|\b(?:and|but|now|then|just|no|please|thanks) )(?:add|build|change|check|create|delete|drop|fix|implement|make|merge|move|refactor|remove|rename|replace|revert|update|use|write)\b/i;
const GOES_ON =
  /\b(continue|carry on|go (on|ahead)|keep going|proceed|resume|retry|try again|pick (it )?up|finish|next steps?|where were we)\b/i;
const POINTS_BACK = /^(?:yesterday|earlier|previous|session|hand-?off|steps?|left|off|work)$/;
const COURTESY =
  /^\W*((many )?thanks|thank you|cheers|sorry|(great|good|nice|excellent|awesome|amazing|well) (work|job|done|stuff))\b.{0,30}$/i;
/** Why a session had stopped, as said beside "try again". */
const OUTAGE =
  /\b(limits?|quota|credits?|network|connection|wifi|overloaded|api error|crashed|interrupted|logged in)\b/i;
/** Lineage's own commands as a user types them, up to their arguments. */
const OWN_COMMAND =
  /^\s*(?:\[?[/$](?:lineage:[\w-]+|(?:mcp__\w+__)?(?:pickup|handoff))(?:\]\(.*?\))?|(?:please )?(?:run )?`?lineage (?:pickup|handoff)`?)(?![\w./:-])/i;
/** The first sentences of those commands' skills. */
const OWN_SKILL =
  /^(Pick up earlier work from Lineage's work log|Hand this work off to a session that has seen nothing)/m;
const OPTION_NAMED = /(?<![\w.'’/-]|\b(?:all|these|those|the) )(\d\d?|[b-dA-D])(?![\w'’/-]|\.\w)/g;
const OPTION_LINE = /^[\s#*|-]*(?:(?:option|approach|issue) (\w)\b|(\d\d?|[A-D])\** ?[.):|] ?\**\s)/i;
/** A message that asks nothing may still offer something. */
const OFFERS = /\b(let me know|if you|would|could|should|recommend|suggest|propose)\b/i;
const ORDINALS = ["first", "second", "third", "fourth"];
/** A longer message explains itself. */
const REPLY_CHARACTERS = 160;
const QUESTION_CHARACTERS = 260;
const CUT_MARK_CHARACTERS = 28;

/** How a run's prompt gives its task, after instructions that are the same for every task. */
const TASK = /^<task>\n(.+?)\n<\/task>/ms;

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

function namingWords(text: string): string[] {
  const words = [...segmenter.segment(text.slice(0, 400).toLowerCase().replaceAll("’", "'"))];
  return words.map(({ segment }) => segment).filter((word) => /\p{L}/u.test(word) && !EMPTY_WORDS.has(word));
}

/** Without its thanks, and without the reason why the session may now go on. */
function withoutSmallTalk(text: string): string {
  if (text.length > REPLY_CHARACTERS) return text;
  const clauses = text.split(/[.,;!]\s| - |\n/);
  const isNudge = clauses.some((clause) => GOES_ON.test(clause) && namingWords(clause).length === 0);
  const isSmallTalk = (clause: string): boolean => COURTESY.test(clause) || (isNudge && OUTAGE.test(clause));
  return clauses.filter((clause) => !isSmallTalk(clause) || ASKS_FOR_WORK.test(clause)).join(", ");
}

/** Whether the text names some work by itself, as "yes," and "do the second one" do not. */
export function saysSomething(text: string): boolean {
  const needed = OPENS_AS_REPLY.test(text) ? 4 : 2;
  return namingWords(withoutSmallTalk(text)).length >= needed || /^\/[\w:-]+/.test(text);
}

/** Whether it asks to be told something, and not for work, as "can you add a flag?" does. */
export function isInquiry(text: string): boolean {
  return (
    text.length < QUESTION_CHARACTERS &&
    /\?\W*(\(.*\))?$|^(why|how|what) (is|are|do|does|did|was)\b[^.\n]*$/i.test(text) &&
    !ASKS_FOR_WORK.test(text)
  );
}

/** Whether it turns down what the agent offered, and asks for nothing in its place. */
export function isRefusal({ text, question }: Request): boolean {
  return question !== undefined && DECLINES.test(text) && !(saysSomething(text) && ASKS_FOR_WORK.test(text));
}

/** Whether it is `/pickup`, `/handoff` or the like, which say nothing of the work. */
export function isOwnCommand(text: string): boolean {
  return OWN_COMMAND.test(text) || OWN_SKILL.test(text);
}

/** Whether it says only to carry on, or to carry on with the work that has this title. */
export function asksToCarryOn(text: string, title: string): boolean {
  if (OWN_SKILL.test(text)) return text.includes("Pick up");
  const command = OWN_COMMAND.exec(text)?.[0];
  const named = namingWords(withoutSmallTalk(text.slice(command?.length)).replace(GOES_ON, ""));
  return (
    (command ? /pickup/i.test(command) : GOES_ON.test(text)) &&
    named.every((word) => POINTS_BACK.test(word) || title.toLowerCase().includes(word))
  );
}

/** All that the person said, oldest first. */
export function requestsIn({ events }: Pick<Story, "events">): Request[] {
  const requests: Request[] = [];
  let [lastWords, turn] = ["", ""];
  for (const event of events) {
    if (event.kind === "words") lastWords = event.text;
    if (event.kind !== "prompt" && event.kind !== "interjection") continue;
    if (isOwnCommand(event.text)) {
      if (event.kind === "prompt") [lastWords, turn] = ["", ""];
      continue;
    }
    const text = TASK.exec(event.text)?.[1] ?? event.text;
    const question = event.kind === "prompt" ? questionAnswered(text, lastWords) : event.question;
    if (event.kind === "prompt") turn = text;
    const during = event.kind === "interjection" && saysSomething(turn) ? turn : undefined;
    requests.push({ at: event.at, text, question, during });
    lastWords = "";
  }
  return requests;
}

/** Whether a reader learns anything from it. "thanks" says nothing, and nor does "yes" with no question. */
export function isWorthShowing({ text, question }: Request): boolean {
  return question !== undefined || namingWords(text).length > 0 || CHORE.test(text);
}

function questionAnswered(reply: string, words: string): string | undefined {
  if (reply.length > REPLY_CHARACTERS) return undefined;
  const lines = words.split("\n").filter((line) => line.trim());
  const chosen = optionsChosen(reply, lines).map((line) => oneLine(line.replace(/[#*]/g, ""), 140));
  if (chosen.length > 0) return chosen.join(" | ");
  const isReply = OPENS_AS_REPLY.test(reply);
  if (!isReply && saysSomething(reply)) return undefined;
  const asking = lines.slice(-8).findLast((line) => line.includes("?"));
  if (!asking && !(isReply && !saysSomething(reply) && OFFERS.test(words))) return undefined;
  // "Shall I do that?" needs the words before it.
  const upToQuestion = oneLine(lines.slice(0, asking ? lines.lastIndexOf(asking) + 1 : undefined).join(" "));
  return asking && namingWords(asking).length >= 4
    ? lastPart(oneLine(asking), QUESTION_CHARACTERS)
    : lastPart(upToQuestion, QUESTION_CHARACTERS);
}

/** The lines of the agent's last list that the reply names by number, letter or place. */
function optionsChosen(reply: string, lines: readonly string[]): string[] {
  const named = [
    ...(reply.match(OPTION_NAMED) ?? []),
    ...ORDINALS.flatMap((word, index) =>
      new RegExp(`the ${word}( one| option|\\W*$)`, "i").test(reply)
        ? [`${index + 1}`, "abcd".charAt(index)]
        : [],
    ),
  ];
  return [...new Set(named.map((label) => label.toLowerCase()))].slice(0, 3).flatMap((label) => {
    const matches = lines.filter((line) => OPTION_LINE.exec(line)?.slice(1).join("").toLowerCase() === label);
    return matches.find((line) => /^\W*(option|approach)/i.test(line)) ?? matches.at(-1) ?? [];
  });
}

export function lastPart(line: string, max: number): string {
  return line.length <= max ? line : `…${line.slice(1 - max).replace(/^\S{0,30} |^[\udc00-\udfff]/, "")}`;
}

/** Text on one line. If it is too long, its middle is cut: a conclusion or a request often comes last. */
export function startAndEnd(text: string, max: number): string {
  const line = oneLine(text);
  if (line.length <= max) return line;
  const end = lastPart(line, Math.floor(max / 3)).slice(1);
  const start = oneLine(line, max - end.length - CUT_MARK_CHARACTERS).slice(0, -1);
  return `${start} […${line.length - start.length - end.length} more characters…] ${end}`;
}

/** Wording that makes a sentence hold for more than the next step. */
const LASTING =
  /\b(whatever (we|you) do|from now on|going forward|in (the )?future,|at all times|under no circumstances|no matter what|as a rule|(must|should) (never|always|not|stay|remain)|mustn't|(you|we) must|remember (to|that)|on purpose)\b|\bmay never\b|^(rule|constraint)s?:/i;
/** An order at the start of a clause. "I don't know" and "it always fails" are none. */
const ORDER =
  /(?:^(?:\/\S+ )?|[,;:(] ?| - |\b(?:but|and|please|just|also|so|no|let's|lets) )(never(?! mind)|always|don'?t(?! (?:we|you|i|they|know|think|see|worry|understand|have)\b)|do not|avoid|make sure|only (?:use|touch|change|edit)|use only|stick (?:to|with)|keep(?! going| in mind)|leave \S+(?: \S+){0,3} (?:alone|as is|untouched))\s|\b(please use|let's not(?! worry)|i(?:'d)? prefer)\b/i;
const RULE_CHARACTERS = 260;

/** The sentences that read as standing instructions. The wording that it knows is English. */
export function rulesIn(text: string): string[] {
  const prose = text.replace(/```.*?(```|$)/gs, "").replace(/^( {4}|\t|\s*[>+|]|\s*\/\/).*$/gm, "");
  return prose
    .split(/\n|(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.) +/)
    .map((sentence) => oneLine(sentence.replace(/^\s*([-*]|\d+\.) /, "")))
    .filter((sentence) => sentence.length <= RULE_CHARACTERS && !/[?:]$/.test(sentence))
    .filter((sentence) => {
      const plain = sentence.replaceAll("’", "'").replaceAll("*", "");
      return (LASTING.test(plain) || ORDER.test(plain)) && namingWords(plain).length >= 2;
    });
}

/** Whether a rule says that it is for good. Such rules are the last to be left out. */
export function isLasting(rule: string): boolean {
  return LASTING.test(rule) || /\b(never|always)\b/i.test(rule);
}

/** Whether a message only forbids something or sets a lasting rule, and so asks for no work. */
export function isOnlyRules(text: string): boolean {
  const rules = rulesIn(text).filter((rule) => isLasting(rule) || /\b(don['’]?t|do not)\b/i.test(rule));
  // "Fix the cart, but don't commit" asks for work before its rule.
  const rest = rules.reduce((left, rule) => left.replace(rule, beforeOrder(rule)), oneLine(text));
  return rules.length > 0 && !saysSomething(rest);
}

function beforeOrder(rule: string): string {
  return rule.slice(
    0,
    Math.max(0, rule.search(/\b(whatever|from now|going forward|never|always|don['’]?t|do not)\b/i)),
  );
}
