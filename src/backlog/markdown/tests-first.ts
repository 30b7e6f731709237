/**
 * Joins each Spec Kit task that only writes a failing test to the task that makes it pass, since it could never pass a
 * gate alone. What is joined depends on no mark, so a tick changes no task.
 */
import { JOINED } from "../../core/schedule/carried.ts";
import { listed, paragraphs } from "../../core/text.ts";
import type { BacklogItem, NamedDependency, Splice } from "../format.ts";
import type { Refinement } from "./dialect.ts";
import { specKit } from "./spec-kit.ts";
import { hostsOfTests } from "./test-hosts.ts";

const TESTS_LEAD = "These tests are part of this task. Write them first, and leave them passing:";

export const testsFirst: Refinement = {
  reading: { name: JOINED, tasks: "each numbered box, with the failing tests that it makes pass" },
  format: specKit.name,

  refine(list, { notes }) {
    const hosts = list.dialect === specKit ? hostsOfTests(list) : undefined;
    if (!hosts?.size) return undefined;
    const testsOf = new Map<BacklogItem, BacklogItem[]>();
    for (const [test, host] of hosts) if (!testsOf.get(host)?.push(test)) testsOf.set(host, [test]);
    const hostNamed = new Map([...hosts].map(([{ id = "" }, host]) => [plainId(id), host]));

    return list.items
      .filter((item) => !hosts.has(item))
      .map((item) => {
        const tests = testsOf.get(item) ?? [];
        // Code that waited for a test which now comes with it, or after it, has nothing to wait for.
        const redirected = (need: NamedDependency): NamedDependency[] => {
          const host = hostNamed.get(plainId(need.name));
          if (!host) return plainId(need.name) === plainId(item.id ?? "") && tests.length > 0 ? [] : [need];
          return host.offset < item.offset ? [{ ...need, name: host.id ?? host.title }] : [];
        };
        const dependencies = [item, ...tests].flatMap((each) => each.dependencies).flatMap(redirected);
        if (tests.length === 0) return { ...item, dependencies };
        const task = { ...joined(item, tests), dependencies };
        const names = listed(
          tests.map(({ id = "" }) => id),
          12,
        );
        if (!task.done)
          notes.push({
            offset: item.offset,
            text: `Task ${item.id} includes ${names}, whose tests would fail without it.`,
          });
        return task;
      });
  },
};

function plainId(id: string): string {
  return id.toLowerCase().replace(/^t-?0*/, "");
}

function joined(host: BacklogItem, tests: readonly BacklogItem[]): BacklogItem {
  const all = [...tests, host];
  const open = all.filter(({ done }) => !done);
  const textOf = ({ id, title, description, done }: BacklogItem): string => {
    const own = description.replace(/(?:^|\n\n)Listed under: .*$/, "");
    return `- [${done ? "x" : " "}] ${id} ${title}${own && `\n${own.replace(/^(?=.)/gm, "  ")}`}`;
  };
  const background = [
    host.done &&
      open.length > 0 &&
      `${host.id} itself is ticked already, so only its open tests are left to write.`,
    ...new Set([
      ...tests.map(({ context }) => context).filter((each) => each !== host.context),
      ...all.map((each) => each.background),
    ]),
  ];
  return {
    ...host,
    description: paragraphs(`${TESTS_LEAD}\n${tests.map(textOf).join("\n")}`, host.description),
    background: background.filter(Boolean).join("\n\n"),
    done: open.length === 0,
    tick: (): Splice[] => open.flatMap((each) => each.tick()),
    untick: (): Splice[] => all.flatMap((each) => (each.done ? each.untick() : [])),
  };
}
