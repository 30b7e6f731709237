import type { Agent } from "../../agents/agent.ts";
import type { BacklogSource } from "../../backlog/source.ts";

/** What a program that embeds Lineage gives in place of lineage.yaml, or beside it. */
export interface EmbeddedSettings {
  /** The settings, as lineage.yaml would have them. */
  config?: object;
  agents?: Readonly<Record<string, Agent>>;
  backlog?: BacklogSource;
}
