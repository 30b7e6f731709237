/**
 * Advises whether to resume a session that a person ran, or to start from a brief, from its transcript, the
 * repository and the work log.
 */
import { existsSync, realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { contextWindowOf } from "../../agents/prices.ts";
import { LINEAGE_FOLDER } from "../../core/log/entry.ts";
import { chooseMemory, type MemoryChoice, type MemoryQuestion } from "../../core/memory/choose.ts";
import { isAgentStep, isBuild } from "../../core/steps/kinds.ts";
import { type AgentTranscript, ownRequests } from "../../core/transcript/transcript.ts";
import { findWhereabouts } from "../../handoff/whereabouts.ts";
import { findGitFolder, findUnfinishedOperation } from "../../repo/git/git-folder.ts";
import { hashCheckoutFiles, listUncommittedFiles } from "../../repo/log/drift.ts";
import { InputError } from "../../system/input-error.ts";
import { isWithin } from "../../system/paths.ts";
import { mask } from "../../system/secrets/mask.ts";
import { loadPrices } from "../audit/pricing.ts";
import type { BriefSources } from "../core/advice/brief.ts";
import { ownWorkOf } from "../core/advice/own-work.ts";
import { type Corrections, questionOf, type SessionEvidence } from "../core/advice/question.ts";
import type { AdviceContext } from "./context.ts";
import { findSessionFiles } from "./files.ts";
import { findSession, readStory } from "./session.ts";

export interface Advice extends MemoryChoice {
  transcript: AgentTranscript;
  figures: MemoryQuestion["session"];
  /** Where to carry the work on: the session's own folder, or this checkout when that is gone. */
  directory: string;
  /** What a brief would be made from, with secrets masked. */
  sources: BriefSources;
}

/** Runs no command of the project's, and no agent. Throws an InputError when there is no such session. */
export async function adviseOn(
  context: AdviceContext,
  name: string | undefined,
  corrections: Corrections,
): Promise<Advice> {
  const { root, checkout, config, notice } = context;
  const transcript = await findSession(context.directory, name, notice);
  const directory = findWorkingDirectory(transcript, root);
  const toLocalPath = (path: string): string => {
    const began = transcript.directory ?? directory;
    const given = resolve(began, path);
    return isWithin(began, given) ? resolve(directory, relative(began, given)) : given;
  };

  const story = await readStory(transcript);
  const [files, entries] = await Promise.all([
    findSessionFiles(context, transcript.agent, story, toLocalPath),
    checkout?.log.readCurrent() ?? [],
  ]);
  const { session } = transcript;
  const pickedUp = checkout ? (await findWhereabouts({ ...checkout, session }, entries)).pickedUp : undefined;
  const question = await questionAbout(config, {
    ...corrections,
    transcript,
    story,
    entries,
    pickedUp,
    filesChanged: files.changed,
  });
  const { own, history } = ownWorkOf({ story, session, entries, pickedUp });
  const reportedFiles = [...history, ...own].flatMap(({ blobs }) => Object.keys(blobs));
  const blobsNow = checkout ? await hashCheckoutFiles(checkout.repository, reportedFiles) : {};
  return {
    ...chooseMemory(question),
    transcript,
    figures: question.session,
    directory,
    sources: {
      // A brief cuts the story's texts to length, which could cut a secret in two.
      ...mask({ ...corrections, story }),
      session,
      transcript: { path: transcript.path, directory: transcript.directory },
      now: checkout ? await readCheckoutNow(checkout, config.notes) : undefined,
      entries,
      pickedUp,
      files,
      blobsNow,
    },
  };
}

/** Completes what is known of a session with the time, the prices and the builder's `max_age`. */
export async function questionAbout(
  config: AdviceContext["config"],
  known: Omit<SessionEvidence, "now" | "priceOf" | "windowTokens" | "maxAgeSeconds">,
): Promise<MemoryQuestion> {
  const { transcript, story } = known;
  return questionOf({
    ...known,
    now: Date.now(),
    priceOf: await loadPrices([transcript], config.prices),
    windowTokens:
      transcript.windowTokens ?? contextWindowOf(story.model ?? ownRequests(transcript).at(-1)?.model ?? ""),
    maxAgeSeconds: config.line.filter(isAgentStep).find(({ kind }) => isBuild(kind))?.maxAgeSeconds,
  });
}

async function readCheckoutNow(
  { repository }: NonNullable<AdviceContext["checkout"]>,
  notes: AdviceContext["config"]["notes"],
): Promise<BriefSources["now"]> {
  const [branch, files] = await Promise.all([repository.git.readBranch(), listUncommittedFiles(repository)]);
  return {
    branch,
    halfDone: findUnfinishedOperation(findGitFolder(repository.root)),
    uncommitted: files.filter((path) => path !== notes && !path.startsWith(`${LINEAGE_FOLDER}/`)),
  };
}

function findWorkingDirectory({ directory, session }: AgentTranscript, root: string): string {
  if (directory === null || !existsSync(directory)) return root;
  const real = realpathSync(directory);
  if (isWithin(root, real) || isWithin(real, root)) return real;
  throw new InputError({
    cause: `Session ${session} worked in ${directory}, which is not this checkout.`,
    fix: "Run this again from there.",
  });
}
