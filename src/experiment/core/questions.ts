/** The ready questions of `experiment --ask`. Each stands for a `--vary` text that is made from the user's line. */
import {
  type AgentStep,
  approachesAt,
  isRace,
  type Line,
  type MemoryMode,
  type Step,
  stepNamed,
} from "../../core/line.ts";
import { suggest } from "../../core/nearest.ts";
import { isAgentStep, isBuild, isReview, lands } from "../../core/steps/kinds.ts";
import { oneLine } from "../../core/text.ts";
import { cheaperModel, lessEffort, takesEffort } from "./tiers.ts";
import { aroundFirstBuild, isPlan } from "./toggle.ts";

/**
 * All that a question depends on. It is all from lineage.yaml, and nothing from the journal, so that the same
 * command gives the same arms when it carries an experiment on.
 */
export interface Subject {
  line: Line;
  agents: Readonly<Record<string, { type: string; resumes: boolean }>>;
}

/** Why a question cannot be asked of this line. */
export interface Misfit {
  cause: string;
  fix: string;
}

interface Question {
  sentence: string;
  /** What may follow "=", for a question that takes a value. */
  takes?: string;
  vary(subject: Subject, given: string | undefined): string | Misfit;
}

/** The `--vary` value that leaves a setting out. */
export const UNSET = '""';

const QUESTIONS: Record<string, Question> = {
  resume: {
    sentence: "After a failed review, should the builder resume or start fresh?",
    vary: afterReview,
  },
  landing: {
    sentence: "Should the builder's session or a fresh one resolve a conflict at landing?",
    vary: atLanding,
  },
  model: {
    sentence: "Does a cheaper model build as well?",
    takes: "NAME",
    vary: (subject, given) => lowered("model", subject, given),
  },
  effort: {
    sentence: "Does the builder do as well with less effort?",
    takes: "LEVEL",
    vary: (subject, given) => lowered("effort", subject, given),
  },
  plan: {
    sentence: "Is a plan step worth what it costs?",
    vary: ({ line }) => onOrOff("plan", line, aroundFirstBuild(line)[0].filter(isPlan)),
  },
  review: {
    sentence: "Is a review worth what it costs?",
    vary: ({ line }) => onOrOff("review", line, reviewsOfWork(line)),
  },
};

export function listQuestions(): { name: string; takes: string | null; question: string }[] {
  return Object.entries(QUESTIONS).map(([name, { takes = null, sentence }]) => ({
    name,
    takes,
    question: sentence,
  }));
}

/** Each question's name, with its sentence on the line below, so that they fit in 80 columns. */
export function questionsText(): string {
  return listQuestions()
    .map(({ name, takes, question }) => `--ask ${name}${takes ? `[=${takes}]` : ""}\n  ${question}`)
    .join("\n");
}

/** `ask` is a question's name, or `name=value`. */
export function questionOf(ask: string, subject: Subject): { question: string; vary: string } | Misfit {
  const [, name = "", given] = /^([^=]*)(?:=(.*))?$/s.exec(ask) ?? [];
  const question = Object.hasOwn(QUESTIONS, name) ? QUESTIONS[name] : undefined;
  if (!question) {
    const nearest = suggest(name, Object.keys(QUESTIONS));
    return {
      cause: `There is no question "${oneLine(name, 60)}".`,
      fix: `${nearest.endsWith("?") ? `${nearest} ` : ""}The questions are:\n${questionsText()}`,
    };
  }
  if (given !== undefined && !question.takes)
    return {
      cause: "This question takes no value.",
      fix: `Write --ask ${name}, or choose values with --vary.`,
    };
  if (given?.trim() === "")
    return { cause: 'Nothing follows the "=".', fix: `Write --ask ${name}=${question.takes}.` };
  const vary = question.vary(subject, given?.trim());
  return typeof vary === "string" ? { question: question.sentence, vary } : vary;
}

const NO_BUILD: Misfit = { cause: "The line has no step that builds.", fix: "Add `build:` to `steps`." };

function reviewsOfWork(line: Line): Step[] {
  return aroundFirstBuild(line)[1].filter(({ kind }) => isReview(kind));
}

/** `brief` is a fresh session and `fork` a resumed one, so either stands for its side. `auto` is on neither. */
function memoryArms(now: MemoryMode): string {
  if (now === "fresh" || now === "brief") return `${now},resume`;
  return `${now === "fork" ? now : "resume"},fresh`;
}

/** Why `step` could not carry on the session of `source`, if it could not. */
function cannotResume({ agents }: Subject, step: AgentStep, source: Step | undefined): Misfit | undefined {
  if (source && isAgentStep(source) && source.agent !== step.agent)
    return {
      cause: `"${step.name}" is worked by agent "${step.agent}", which cannot resume the session that "${source.agent}" had at "${source.name}".`,
      fix: `Give "${step.name}" \`agent: ${source.agent}\`, or ask another question.`,
    };
  if (agents[step.agent]?.resumes) return undefined;
  return {
    cause: `Agent "${step.agent}" cannot resume a session, so both arms would start a new one.`,
    fix: `If its program can, give it \`sessions: true\`. Otherwise give "${step.name}" another agent.`,
  };
}

function afterReview(subject: Subject): string | Misfit {
  const { line } = subject;
  const reviews = reviewsOfWork(line);
  const review = reviews.find(({ onFail }) => onFail) ?? reviews[0];
  if (!review)
    return {
      cause: "The line has no review of the work, so no task is sent back by one.",
      fix: "Add `review: { on_fail: build }` to `steps`, or try --ask review to learn whether one pays.",
    };
  const edge = review.onFail;
  const fixer = edge && stepNamed(line, edge.to);
  if (!edge || !fixer || !isAgentStep(fixer) || !isBuild(fixer.kind) || isRace(fixer))
    return {
      cause: `A task that fails "${review.name}" ${edge ? `goes to "${edge.to}"` : "parks"}, and not to one builder that could resume.`,
      fix: `Let the \`on_fail\` of "${review.name}" name a step of kind build.`,
    };
  if (fixer.escalate?.after === 1)
    return {
      cause: `"${fixer.name}" escalates after one failure, and the stronger model starts from a brief in both arms.`,
      fix: `Set its \`escalate.after\` to 2 or more, or ask another question.`,
    };
  const hasBuilt = aroundFirstBuild(line)[1].includes(fixer);
  const source = stepNamed(line, edge.from ?? (hasBuilt ? fixer.name : (fixer.from ?? "")));
  if (!source)
    return {
      cause: `"${fixer.name}" has no session to resume when "${review.name}" first sends a task there.`,
      fix: `Give "${fixer.name}" a \`from\` that names the step which builds.`,
    };
  return (
    cannotResume(subject, fixer, source) ??
    `${review.name}.on_fail.memory=${memoryArms(edge.memory ?? fixer.memory)}`
  );
}

function atLanding(subject: Subject): string | Misfit {
  const { line } = subject;
  const [, path] = aroundFirstBuild(line);
  const landing = path.filter(isAgentStep).find(({ kind }) => lands(kind));
  if (!landing) return NO_BUILD;
  const source = stepNamed(line, landing.from ?? "") ?? path.findLast(({ kind }) => isBuild(kind));
  return cannotResume(subject, landing, source) ?? `${landing.name}.memory=${memoryArms(landing.memory)}`;
}

/** The first builder's model or effort as it is now, against the next one down or the one that is given. */
function lowered(
  setting: "model" | "effort",
  { line, agents }: Subject,
  given: string | undefined,
): string | Misfit {
  const [step] = aroundFirstBuild(line)[1];
  if (!step || !isAgentStep(step)) return NO_BUILD;
  const [type = "", now] = [agents[step.agent]?.type, step[setting]];
  if (setting === "effort" && !takesEffort(type))
    return { cause: `Agent "${step.agent}" has no setting for effort.`, fix: "Try --ask model=NAME." };
  const overrides = approachesAt(step).map(
    (each) => each[setting] ?? (each.agent ?? step.agent) !== step.agent,
  );
  if (overrides.length > 0 && overrides.every(Boolean))
    return {
      cause: `Every approach of "${step.name}" has its own ${setting} or agent, so the step's ${setting} changes nothing.`,
      fix: `Vary one approach's, as in --vary ${step.name}.approaches.${approachesAt(step)[0]?.name}.${setting}=one,other`,
    };
  const other = given ?? (setting === "model" ? cheaperModel : lessEffort)(type, now);
  const fix = `Name one as the agent does: --ask ${setting}=${QUESTIONS[setting]?.takes}`;
  if (other === undefined) {
    const lower = setting === "model" ? "cheaper model" : "lower effort";
    const than = now === undefined ? "its default" : `"${now}"`;
    return { cause: `Lineage knows of no ${lower} than ${than} for agent "${step.agent}".`, fix };
  }
  if (other === now) return { cause: `"${step.name}" has the ${setting} "${now}" already.`, fix };
  const first = now === undefined ? UNSET : /^\w[\w.:/@-]*(\[\w+\])?$/.test(now) ? now : JSON.stringify(now);
  return `${step.name}.${setting}=${first},${other}`;
}

function onOrOff(kind: string, line: Line, steps: readonly Step[]): string | Misfit {
  if (steps.length > 0) return `${steps.map(({ name }) => name).join("+")}=on,off`;
  if (!stepNamed(line, kind)) return `${kind}=off,on`;
  return {
    cause: `The step named "${kind}" does not ${kind} the work on every task's way.`,
    fix: `Rename it, or test that step itself with --vary ${kind}=on,off`,
  };
}
