/** What each account may do in a project. */
import { z } from "zod";
import type { Role } from "../../core/proposal/review.ts";
import { unlessMissing } from "../api.ts";
import type { Project } from "./project.ts";

/** The lowest access level that may push. */
const DEVELOPER = 30;
const KEPT_MS = 3_600_000;
const MAX_KEPT = 1000;

const member = z.object({ access_level: z.int(), membership_state: z.string().optional() });

/** Answers about accounts, each kept for an hour. A failure is not kept. */
class Answers {
  readonly #kept = new Map<number, { answer: boolean; until: number }>();

  async find(id: number, ask: () => Promise<boolean>): Promise<boolean> {
    const kept = this.#kept.get(id);
    if (kept && Date.now() < kept.until) return kept.answer;
    const answer = await ask();
    this.#kept.delete(id);
    this.#kept.set(id, { answer, until: Date.now() + KEPT_MS });
    const [oldest = id] = this.#kept.keys();
    if (this.#kept.size > MAX_KEPT) this.#kept.delete(oldest);
    return answer;
  }
}

export class People {
  readonly #project: Project;
  readonly #writers = new Answers();
  readonly #bots = new Answers();

  constructor(project: Project) {
    this.#project = project;
  }

  async findRole(id: number): Promise<Role> {
    if (await this.#checkIsBot(id)) return "bot";
    return (await this.checkMayPush(id)) ? "writer" : "stranger";
  }

  /** Access through a group counts. */
  checkMayPush(id: number): Promise<boolean> {
    const project = this.#project;
    return this.#writers.find(id, async () => {
      const found = await unlessMissing(project.api.send(project.at(`members/all/${id}`), member));
      return found !== undefined && found.access_level >= DEVELOPER && found.membership_state !== "awaiting";
    });
  }

  /** A service account may have any name, so only its profile tells. */
  #checkIsBot(id: number): Promise<boolean> {
    return this.#bots.find(id, async () => {
      const profile = this.#project.api.send({ path: `users/${id}` }, z.object({ bot: z.boolean() }));
      return (await unlessMissing(profile))?.bot ?? false;
    });
  }
}
