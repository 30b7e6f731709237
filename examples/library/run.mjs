import { openLineage } from "session-lineage";

const lineage = await openLineage({ directory: "." });

const stop = new AbortController();
process.once("SIGINT", () => stop.abort());

const { end, spent } = await lineage.run({
  budget: 20,
  signal: stop.signal,
  onEvent(event) {
    if (event.type === "visit-ended") console.log(`${event.task}: ${event.step} ${event.outcome}`);
    if (event.type === "task-landed") console.log(`${event.task} landed as ${event.commit}`);
    if (event.type === "task-parked") console.log(`${event.task} is parked: ${event.reason}`);
  },
});
console.log(`The run ended: ${end}. It wrote ${spent.output} tokens.`);
