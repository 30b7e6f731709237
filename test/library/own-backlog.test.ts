import { expect, test, vi } from "vitest";
import { ownBacklog } from "../../src/frontends/library/own-backlog.ts";

vi.mock("../../src/frontends/library/turn-deadline.ts", () => ({ GRACE_MS: 1 }));

test("a backlog that hangs does not hold up a run that is stopped", async () => {
  const stop = new AbortController();
  const { list } = ownBacklog({ list: () => new Promise(() => {}) }, stop.signal);
  const begun = list();
  stop.abort();
  await expect(begun).rejects.toThrow("when the run was stopped");
  await expect(list()).rejects.toThrow("when the run was stopped");
});
