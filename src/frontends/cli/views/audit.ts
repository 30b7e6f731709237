/** An audit for the terminal. It ends with what to change. */

import {
  count,
  formatSeconds,
  formatShare,
  formatTokens,
  formatUsd,
  listed,
  oneLine,
} from "../../../core/text.ts";
import { totalTokens } from "../../../core/usage.ts";
import { localTime } from "../../../cost/audit/local-time.ts";
import { chartOf } from "../../../cost/core/audit/chart.ts";
import {
  type Audit,
  type ExpiredResume,
  type SessionFigures,
  TOKEN_KINDS,
} from "../../../cost/core/audit/result.ts";
import {
  cautionsOf,
  chartTitle,
  formatBar,
  formatCost,
  formatReadRatio,
  formatSpending,
  KIND_NAMES,
  periodText,
  SAVINGS_CAVEAT,
  shortId,
} from "../../../cost/core/audit/wording.ts";
import { paint, wrapped } from "../terminal.ts";
import { bar, columns, sparkline, type TableColumn } from "./chart.ts";

const RESUMES_SHOWN = 5;
const SESSION_ROW_WIDTH = 78;

/** `top` is the number of sessions to list. `titles` are theirs, by id. */
export function auditText(audit: Audit, top: number, titles: ReadonlyMap<string, string>): string {
  const sections = [
    headline(audit),
    whereItWent(audit),
    overTime(audit),
    bySession(audit, top, titles),
    costliestResumes(audit),
    cautionsOf(audit).map((line) => wrapped(line, "")),
    changes(audit),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function heading(title: string, aside = ""): string {
  return `${paint("bold", title)}${aside && `  ${paint("dim", aside)}`}`;
}

function headline(audit: Audit): string[] {
  const { sessions, requests, usage, days, rewrites, priced_usd } = audit;
  const span = periodText(days[0]?.day, days.at(-1)?.day);
  const cost =
    priced_usd > 0 ? `${paint("bold", formatSpending(audit))} at API prices` : paint("bold", "Unpriced");
  const lost = rewrites.priced_usd > 0 ? formatCost(rewrites) : `${formatTokens(rewrites.tokens)} tokens`;
  return [
    `${count(sessions.length, "session")}, ${count(requests, "request")}, ${span}`,
    `${cost}: ${formatTokens(totalTokens(usage))} tokens, cache reads to output ${formatReadRatio(audit)}`,
    rewrites.count === 0
      ? "No expired cache was rewritten."
      : `${paint("yellow", lost)} went to rewriting expired caches: ${count(rewrites.count, "time")}, ${formatShare(rewrites.share)} of input cost`,
  ];
}

function whereItWent({ parts, usage, models }: Audit): string[] {
  const names = models.map((each) => `${oneLine(each.model, 40)} ${formatSpending(each)}`);
  return [
    heading("Where it went"),
    ...columns(TOKEN_KINDS, [
      { heading: "", left: true, text: (kind) => KIND_NAMES[kind] },
      { heading: "", text: (kind) => formatTokens(usage[kind]) },
      { heading: "", text: (kind) => formatCost(parts[kind]) },
      { heading: "", text: (kind) => formatShare(parts[kind].share) },
      { heading: "", left: true, style: "cyan", text: (kind) => bar(parts[kind].share, 40) },
    ]),
    paint("dim", wrapped(listed(names), "  ")),
  ];
}

function overTime(audit: Audit): string[] {
  if (audit.days.length < 3) return [];
  const chart = chartOf(audit);
  const { from, to, all } = chart.bars.reduce((most, each) => (each.all > most.all ? each : most));
  const peak = `${formatBar(chart, all)}, ${from === to ? "on" : "from"} ${periodText(from, to)}`;
  return [
    heading(chartTitle(chart, audit), `the most was ${peak}`),
    `  ${paint("cyan", sparkline(chart.bars.map((each) => each.all)))}`,
  ];
}

function bySession({ sessions }: Audit, top: number, titles: ReadonlyMap<string, string>): string[] {
  const shown = sessions.slice(0, top);
  const room = (process.stdout.columns || 110) - SESSION_ROW_WIDTH;
  const showFolder = room >= 10 && new Set(sessions.map(({ directory }) => directory)).size > 1;
  const folder: TableColumn<SessionFigures> = {
    heading: "folder",
    left: true,
    text: ({ directory }) => oneLine(folderName(directory ?? ""), room),
  };
  const more = sessions.length - shown.length;
  return [
    heading(
      "Sessions",
      more > 0 ? `the dearest ${shown.length}; --top ${sessions.length} or --csv lists all` : "",
    ),
    ...columns(shown, [
      { heading: "session", left: true, text: ({ id }) => shortId(id) },
      { heading: "agent", left: true, text: ({ agent }) => agent },
      { heading: "began", left: true, text: ({ started }) => localTime(Date.parse(started)).slice(0, 10) },
      { heading: "tokens", text: ({ usage }) => formatTokens(totalTokens(usage)) },
      {
        heading: "read:out",
        text: (each) => `${each.output_under_recorded ? "*" : ""}${formatReadRatio(each)}`,
      },
      { heading: "cost", text: formatSpending },
      {
        heading: "rewrites",
        style: "yellow",
        text: ({ rewrites }) => (rewrites.count ? formatCost(rewrites) : "-"),
      },
      ...(showFolder ? [folder] : []),
    ]).flatMap((row, index) => {
      // The row is as wide as a terminal already, so its title goes under it. The first row is the heading.
      const title = titles.get(shown[index - 1]?.id ?? "");
      return title ? [row, paint("dim", `    ${oneLine(title, SESSION_ROW_WIDTH - 4)}`)] : [row];
    }),
  ];
}

/**
 * A short name for a session's folder. Lineage's own worktrees are only numbered, so they get their project's
 * name.
 */
function folderName(directory: string): string {
  const project = /[\\/]lineage[\\/]([^\\/]+)-[0-9a-f]{10}[\\/]/.exec(directory)?.[1];
  return project ? `${project} (run)` : (directory.split(/[\\/]/).at(-1) ?? "");
}

function costliestResumes({ resumes }: Audit): string[] {
  if (resumes.length === 0) return [];
  const dollars = (usd: number | null): string => (usd === null ? "unpriced" : formatUsd(usd));
  const estimate = ({ brief_estimate: { usd, ratio: times } }: ExpiredResume): string =>
    `~${usd === null ? formatShare(times) : formatUsd(usd)}`;
  return [
    heading("Dearest resumes", "and the work up to the next break; ~ is an estimate"),
    ...columns(resumes.slice(0, RESUMES_SHOWN), [
      { heading: "session", left: true, text: ({ session }) => shortId(session) },
      { heading: "idle", text: ({ idle_seconds }) => formatSeconds(idle_seconds) },
      { heading: "context", text: ({ context_tokens }) => formatTokens(context_tokens) },
      { heading: "rewrite", style: "yellow", text: ({ rewrite_usd }) => dollars(rewrite_usd) },
      { heading: "requests", text: ({ requests }) => String(requests) },
      { heading: "in all", text: ({ usd }) => dollars(usd) },
      { heading: "with a brief", text: estimate },
    ]),
  ];
}

function changes(audit: Audit): string[] {
  if (audit.changes.length === 0)
    return ["No change to how these sessions were resumed or cached would have saved 1%."];
  return [
    heading("What would save most", SAVINGS_CAVEAT),
    ...audit.changes.flatMap(({ what, why, saving_estimate: saving }, index) => {
      const share = formatShare(saving.share);
      const amount = saving.priced_usd > 0 ? `${formatCost(saving)} (${share})` : share;
      return [
        wrapped(what, "     ").replace("     ", `  ${index + 1}. `),
        `     ${paint("green", `Saves about ${amount}.`)}`,
        paint("dim", wrapped(why, "     ")),
      ];
    }),
  ];
}
