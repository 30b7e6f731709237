/** Saves a correction that the user gave to another command, such as `continue --refuted`. It runs no command. */
import { isSameText } from "../core/log/claims.ts";
import { entryPath, type LoggedEntry } from "../core/log/entry.ts";
import { standingOf } from "../core/log/standing.ts";
import type { Report } from "../core/report.ts";
import { mask } from "../system/secrets/mask.ts";
import type { Checkout } from "./checkout.ts";
import { isEmpty, reportFrom } from "./core/draft.ts";
import { withClaimsSpeltOut } from "./core/lookalikes.ts";
import { newestReportOf } from "./core/which-thread.ts";
import { buildEntry, storeEntry } from "./new-entry.ts";
import { findWhereabouts } from "./whereabouts.ts";

/**
 * Adds an amendment to the thread of `about`, or else to the whole project. Returns its path, or null if the log
 * already says all of it.
 */
export async function recordAmendment(
  checkout: Checkout,
  items: Partial<Pick<Report, "refuted" | "decisions">>,
  about?: LoggedEntry,
): Promise<string | null> {
  const earlier = await checkout.log.readCurrent();
  const standing = standingOf(earlier);
  const given = withClaimsSpeltOut(reportFrom(mask(items), undefined), standing);
  const draft = {
    refuted: given.refuted.filter(
      ({ claim }) => !standing.refuted.some((each) => isSameText(each.claim, claim)),
    ),
    decisions: given.decisions.filter(
      ({ what }) => !standing.decisions.some((each) => isSameText(each.what, what)),
    ),
  };
  if (isEmpty(draft)) return null;
  const here = await findWhereabouts(checkout, earlier);
  const previous = about && newestReportOf(earlier, about, here);
  const entry = await buildEntry(checkout, {
    kind: "amendment",
    task: about?.task ?? null,
    report: reportFrom(draft, previous),
    earlier,
    previous,
    here,
    files: [],
    checks: [],
  });
  await storeEntry(checkout, mask(entry), { earlier, here });
  return entryPath(entry);
}
