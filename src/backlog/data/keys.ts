/**
 * The keys that JSON and YAML backlogs use for each part of a task, as `normalizeWord` gives them, likeliest
 * first.
 */

export const LISTS = [
  "features",
  "userstories",
  "tasks",
  "stories",
  "issues",
  "todos",
  "todo",
  "backlog",
  "items",
  "tickets",
  "featurelist",
  "tests",
  "testcases",
];
/** Lists whose members hold tasks, even when they have a status of their own. */
export const GROUPS = [
  "phases",
  "epics",
  "milestones",
  "categories",
  "sprints",
  "modules",
  "groups",
  "sections",
];

/** What a phase calls its tasks. Auto-Claude once wrote "chunks", and may still write a copy under that name. */
export const SUBTASKS = ["subtasks", "chunks"];

export const ID = ["id", "taskid", "featureid", "storyid", "key", "number"];
export const TITLE = [
  "title",
  "name",
  "summary",
  "subject",
  "task",
  "feature",
  "story",
  "description",
  "desc",
  "behavior",
  "behaviour",
  "requirement",
  "scenario",
  "rule",
  "content",
  "text",
];
export const FLAGS = [
  "passes",
  "completed",
  "done",
  "complete",
  "passed",
  "passing",
  "pass",
  "implemented",
  "finished",
  "isdone",
  "iscompleted",
  "checked",
];
/** Flags that put a task on hold. */
export const HOLDS = ["blocked", "skip", "skipped", "deferred", "cancelled", "canceled", "onhold"];
export const STATUS = ["status", "state"];
export const OWNERS = ["owner", "owners", "assignee", "assignees", "assignedto"];
export const DEPENDENCIES = [
  "dependencies",
  "dependson",
  "depends",
  "deps",
  "blockedby",
  "needs",
  "requires",
  "prerequisites",
];
export const STEPS = [
  "acceptancecriteria",
  "acceptance",
  "steps",
  "donecriteria",
  "criteria",
  "verification",
  "teststrategy",
];
