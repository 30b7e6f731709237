/** How the user's agent is opened on a taken task: resumed or with the brief, by the rule that `advise` uses. */
import { lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import { type AgentProgram, findAgentProgram } from "../agents/program.ts";
import { TRANSCRIPT_AGENTS, transcriptSourceOf } from "../agents/registry.ts";
import { isLosingApproach, type Journey, type Session, sessionNamed } from "../core/journey/state.ts";
import { notesOf } from "../core/log/from-journey.ts";
import { chooseMemory, type MemoryChoice, type Reason } from "../core/memory/choose.ts";
import { overturnedIn } from "../core/memory/for-visit.ts";
import { isAgentStep, isBuild } from "../core/steps/kinds.ts";
import { branchOf } from "../core/task.ts";
import { type Story, wasInTurn } from "../core/transcript/story.ts";
import { type AgentTranscript, ownRequests, type TranscriptAgent } from "../core/transcript/transcript.ts";
import { questionAbout } from "../cost/advice/advise.ts";
import { findSessionFiles } from "../cost/advice/files.ts";
import { briefPrompt, sessionHandleOf, withoutFileMentions } from "../cost/advice/open-agent.ts";
import { findSession, readStory } from "../cost/advice/session.ts";
import type { Workspace } from "../project/workspace.ts";
import { isWorkFile } from "../repo/log/drift.ts";
import { listUncommitted } from "../repo/worktree/taken-folder.ts";
import { InputError } from "../system/input-error.ts";
import { mask } from "../system/secrets/mask.ts";
import { resumeNote } from "./core/brief.ts";
import type { Taking } from "./take.ts";

export interface Opening extends MemoryChoice {
  /** Undefined for an agent that Lineage cannot open for a person. */
  program: (AgentProgram & { missing?: string }) | undefined;
}

type Start = MemoryChoice & { resumeWith?: string[] };

/** Linux takes at most 128 KB in one argument. */
const MAX_PROMPT_BYTES = 100_000;

/** The agent is the one that last built the task, or else the one that would. */
export async function chooseOpening(workspace: Workspace, taking: Taking): Promise<Opening> {
  const { config, repository } = workspace;
  const { journey, folder, brief } = taking;
  const built = journey.visits.findLast(
    (visit) => isBuild(visit.kind) && visit.session !== null && !isLosingApproach(journey, visit),
  );
  const session = sessionNamed(journey, built?.session ?? null);
  const steps = config.line.filter(isAgentStep);
  const name = session?.assignee.agent ?? (steps.find(({ kind }) => isBuild(kind)) ?? steps[0])?.agent ?? "";
  const settings = config.agents[name];
  const agent = TRANSCRIPT_AGENTS.find((type) => type === settings?.type);
  if (!settings || !agent)
    return { ...briefed("unavailable", `Lineage cannot open agent "${name}" for you`), program: undefined };

  const { resumeWith, ...choice } = await chooseStart(workspace, taking, agent, session);
  const args = resumeWith ?? [asArgument(briefPrompt(workspace, brief.text), taking)];
  const program = findAgentProgram({ ...settings, wrap: null }, repository.root);
  return { ...choice, program: { ...program, directory: folder, command: [...program.command, ...args] } };
}

function briefed(code: Reason["code"], text: string): MemoryChoice {
  return { use: "brief", reasons: [{ code, text }] };
}

function asArgument(prompt: string, { folder, brief }: Taking): string {
  return Buffer.byteLength(prompt) <= MAX_PROMPT_BYTES
    ? mask(prompt)
    : `A person has taken over a task, whose work is now in ${folder}. Read its brief first, in ${brief.path}`;
}

/** The candidate is the newer of the builder's session and the last one that the person had in the folder. */
async function chooseStart(
  workspace: Workspace,
  taking: Taking,
  agent: TranscriptAgent,
  session: Session | undefined,
): Promise<Start> {
  const { config, notice } = workspace;
  const { journey, folder, others } = taking;
  const find = (id: string | undefined): Promise<AgentTranscript | undefined> =>
    findSession(folder, id, notice).catch((error: unknown) => {
      if (error instanceof InputError) return undefined;
      throw error;
    });
  const lastUsed = (each: AgentTranscript): number => ownRequests(each).at(-1)?.at ?? 0;
  const builders = session && (await find(session.agentSession ?? session.id));
  const [transcript] = [builders, await find(undefined)]
    .flatMap((each) => (each?.agent === agent ? each : []))
    .toSorted((a, b) => lastUsed(b) - lastUsed(a));
  if (!transcript && !session) return briefed("no-source", "there is no earlier session to start from");
  const handle = transcript && sessionHandleOf({ transcript });
  if (!transcript || !handle) return briefed("unavailable", "the builder's session is not on this machine");

  const story = await readStory(transcript);
  const builder = transcript.session === builders?.session ? session : undefined;
  const place = { directory: folder, root: folder, config, notice, signal: undefined, checkout: null };
  const filesChanged = builder
    ? await listChangedSince(workspace, taking, builder, story)
    : (await findSessionFiles(place, agent, story, (path) => resolve(folder, path))).changed;
  if (!filesChanged) return briefed("unavailable", "the tree that the session worked on is gone");
  const question = await questionAbout(config, {
    ...overturnedSince(journey, story, builder),
    transcript,
    story,
    entries: others,
    filesChanged,
  });
  // A person's session has another system prompt and other tools than a run's.
  if (builder) question.session.coldBecause ??= "a run began the session";
  const choice = chooseMemory(question);
  if (choice.use === "brief") return choice;
  const interactive = await transcriptSourceOf(agent).loadInteractive();
  const resume = interactive.resume({ handle, directory: folder, model: story.model, effort: story.effort });
  const note = builder ? [asArgument(withoutFileMentions(resumeNote(taking, builder)), taking)] : [];
  return { ...choice, resumeWith: [...resume, ...note] };
}

/** What the task's other sessions have refuted or reversed since this one began. */
function overturnedSince(
  journey: Journey,
  story: Story,
  own: Session | undefined,
): ReturnType<typeof overturnedIn> {
  const later = journey.visits.filter(
    ({ session, startedAt }) => session !== own?.id && Date.parse(startedAt) > story.startedAt,
  );
  return overturnedIn(notesOf(journey, later).map(({ report }) => report));
}

/** Every file of a new folder has a new time, so git says which differ from what the builder left. */
async function listChangedSince(
  workspace: Workspace,
  { journey, folder }: Taking,
  session: Session,
  story: Story,
): Promise<string[] | undefined> {
  const { repository, config } = workspace;
  const seen = session.commit && (await repository.resolveCommit(session.commit));
  if (!seen) return undefined;
  const committed = await repository.git.listChanged(seen, `refs/heads/${branchOf(journey.task)}`);
  // The person may have resumed the session here before.
  const isItsOwn = (path: string): boolean =>
    wasInTurn(story, Math.floor(lstatSync(join(folder, path), { throwIfNoEntry: false })?.mtimeMs ?? 0));
  return [...new Set([...committed, ...(await listUncommitted(workspace, folder))])].filter(
    (path) => isWorkFile(config, path) && (session.files?.includes(path) ?? true) && !isItsOwn(path),
  );
}
