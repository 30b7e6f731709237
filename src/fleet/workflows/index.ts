/** What Temporal bundles. It replays this folder, so nothing here may import from Node. */
export { backlogWorkflow } from "./backlog.ts";
export { taskWorkflow } from "./task.ts";
