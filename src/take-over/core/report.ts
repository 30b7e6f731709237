/** The report that stands in for a builder's when a person submits their work. */
import type { AuthoredCommit } from "../../core/commit/credit.ts";
import { type Report, reportOf } from "../../core/report.ts";
import { paragraphs, sentence } from "../../core/text.ts";

export interface PersonsWords {
  /** A commit message for the task's whole change. */
  message?: string | undefined;
  /** Reasons for what the gate asks about, such as a deleted test. */
  decisions?: readonly string[] | undefined;
}

const UNDESCRIBED = "Finished by hand.";
const MARKED_FOR_SQUASH = /^(?:fixup|squash|amend)! /;
const CONVENTIONAL_TYPE = /^(?:feat|fix|docs|chore|refactor|test|perf|build|ci|style)(?:\([^)]*\))?!?: +(.)/;
const CREDIT_LINE = /^[\w-]+-by:.*$/gim;

/** A commit's own subject tells of one step, so only `message` may give the subject of the task's commit. */
export function submittedReport(
  commits: readonly AuthoredCommit[],
  { message, decisions = [] }: PersonsWords,
): Report {
  const told = commits.flatMap((commit) => (MARKED_FOR_SQUASH.test(commit.message) ? [] : commit.message));
  const [subject, body] = partsOf(message ?? "");
  return reportOf({
    outcome: "done",
    state: paragraphs(...new Set((subject ? [message ?? ""] : told).map(asProse))) || UNDESCRIBED,
    decisions: decisions.map((what) => ({ what, why: "" })),
    ...(subject && { change: { subject, body: body || subject } }),
  });
}

function partsOf(message: string): [subject: string, body: string] {
  const [subject = "", ...rest] = message.trim().split("\n");
  return [subject.trim(), rest.join("\n").replace(CREDIT_LINE, "").trim()];
}

function asProse(message: string): string {
  const [subject, body] = partsOf(message);
  const plain = subject.replace(CONVENTIONAL_TYPE, (_, first: string) => first.toUpperCase());
  return paragraphs(plain && sentence(plain), body);
}
