/** Drives one task's journey, as `runner/drive.ts` does, with each action performed by a worker. */
import { condition, continueAsNew, rootCause, workflowInfo } from "@temporalio/workflow";
import type { Action } from "../../core/actions.ts";
import type { Fact } from "../../core/events.ts";
import { oneLine } from "../../core/text.ts";
import { bareTurn } from "../../core/turn.ts";
import { totalTokens } from "../../core/usage.ts";
import { type Footing, isBraked, type Next, NO_FOOTING, nextOf } from "../core/footing.ts";
import type { Ask, Grant, Terms, Ticket } from "../core/protocol.ts";
import { activitiesOf, heardOf, heardUntil } from "./activities.ts";
import { Chronicle } from "./chronicle.ts";
import { on } from "./signals.ts";

interface Charge {
  terms: Terms;
  ticket: Ticket;
  footing?: Footing;
}

export async function taskWorkflow(charge: Charge): Promise<void> {
  const onward = await new Drive(charge).run();
  if (onward) await continueAsNew<typeof taskWorkflow>(onward);
}

class Drive {
  readonly #terms: Terms;
  readonly #footing: Footing;
  readonly #chronicle: Chronicle;
  readonly #underWay = new Set<Action>();
  /** By errand. Each takes the facts from the middle of its action. */
  readonly #listeners = new Map<number, (fact: Fact) => void>();
  #granted: Grant | null = null;
  #stirred = false;
  #bug: string | undefined;

  constructor({ terms, ticket, footing }: Charge) {
    this.#terms = terms;
    this.#footing = footing ?? { ...NO_FOOTING };
    this.#chronicle = new Chronicle(terms, ticket, footing !== undefined);
    on("granted", (grant) => (this.#granted = grant));
    on("braked", (brake) => {
      this.#footing.brake = brake;
      this.#stirred = true;
    });
    on("begun", ({ errand, fact }) => this.#listeners.get(errand)?.(fact));
  }

  /** Returns what to go on with, when the history has grown long. */
  async run(): Promise<Charge | undefined> {
    const [terms, footing, chronicle] = [this.#terms, this.#footing, this.#chronicle];
    for (let next = this.#next(); next || this.#underWay.size > 0; next = this.#next()) {
      if (this.#underWay.size === 0 && this.#stirred && workflowInfo().continueAsNewSuggested)
        return { terms, ticket: await chronicle.close(), footing };
      await (next ? this.#begin(next).catch((error: unknown) => this.#noteBug(error)) : this.#wait());
    }
    // The run must still learn that the task is out of hand, and the next run tries it again.
    if (this.#bug) chronicle.record({ type: "held", reason: this.#bug, pausesRun: false });
    chronicle.tell();
    const { journey } = chronicle;
    if (footing.holder)
      await activitiesOf(terms, footing.holder.worker)
        .release({ epoch: footing.epoch, journey })
        .catch(() => {});
    const { phase, parking, held, task } = journey;
    chronicle.tell({ end: { phase, parking, held, task: { id: task.id, title: task.title } } });
    await chronicle.close();
    return undefined;
  }

  #next(): Next | undefined {
    if (this.#bug) return undefined;
    return nextOf(this.#terms, this.#footing, this.#chronicle.journey, [...this.#underWay]);
  }

  #wait(): Promise<void> {
    this.#chronicle.tell();
    this.#stirred = false;
    return condition(() => this.#stirred);
  }

  async #begin(next: Next): Promise<void> {
    if (next.kind === "hold")
      return this.#chronicle.record({ type: "held", reason: next.reason, pausesRun: true });
    if (next.kind === "sleep") return this.#track(next.action, this.#sleep(next.action));
    const holder = next.kind === "act" ? next.holder : await this.#workerFor(next.action, next.ask);
    if (holder) this.#track(next.action, this.#act(holder, next.action));
  }

  #track(action: Action, doing: Promise<void>): void {
    this.#underWay.add(action);
    void doing
      .catch((error: unknown) => this.#noteBug(error))
      .finally(() => {
        this.#underWay.delete(action);
        this.#stirred = true;
      });
  }

  #noteBug(error: unknown): void {
    const worker = this.#footing.holder?.worker ?? "a worker";
    this.#bug ??= `Lineage failed on ${worker}: ${oneLine(rootCause(error) ?? "", 400)}`;
  }

  async #sleep(action: Action & { kind: "sleep" }): Promise<void> {
    const left = Math.max(1, Date.parse(action.until) - Date.now());
    if (!(await condition(() => isBraked(this.#footing, action), left)))
      this.#chronicle.record({ type: "slept", visit: action.visit });
  }

  /** Null when the action is not to begin after all. */
  async #workerFor(action: Action, ask: Ask): Promise<Grant | null> {
    const footing = this.#footing;
    this.#granted = null as Grant | null;
    footing.silent = null;
    this.#chronicle.tell({ ask });
    await condition(() => this.#granted !== null || isBraked(footing, action));
    const grant = this.#granted;
    if (!grant || !(await this.#claim(grant)) || isBraked(footing, action)) return null;
    if (ask.home === null || ask.home === grant.worker) return grant;
    this.#chronicle.record({ type: "stranded", machine: ask.home });
    return null;
  }

  /** A worker that fell silent is asked once more: it may be the server that was away. */
  async #claim(grant: Grant): Promise<boolean> {
    const footing = this.#footing;
    if (footing.holder?.worker !== grant.worker) {
      // The server's clock, so that a claim also outranks those of earlier runs.
      footing.epoch = Math.max(footing.epoch + 1, Date.now());
      footing.holder = null;
      const claim = { epoch: footing.epoch, journey: this.#chronicle.journey };
      const { facts, holds } = await heardOf(activitiesOf(this.#terms, grant.worker).claim(claim));
      for (const fact of facts) this.#chronicle.record(fact);
      if (!holds && facts.length === 0) footing.silent = grant.worker;
      if (!holds) return false;
    }
    footing.holder = grant;
    return true;
  }

  async #act(holder: Grant, action: Action): Promise<void> {
    const footing = this.#footing;
    const number = ++footing.errands;
    // A signal, a heartbeat and the outcome may each tell of one fact.
    const heard = new Set<Fact["type"]>();
    const hear = (fact: Fact): void => {
      if (!heard.has(fact.type)) this.#chronicle.record(fact);
      heard.add(fact.type);
      this.#stirred = true;
    };
    this.#listeners.set(number, hear);
    const { journey } = this.#chronicle;
    const { allowance, tokenAllowance } = holder;
    const errand = { number, action, epoch: footing.epoch, journey, allowance, tokenAllowance };
    const { facts, holds } = await heardUntil(
      () => isBraked(footing, action),
      () => activitiesOf(this.#terms, holder.worker).act(errand),
    ).finally(() => this.#listeners.delete(number));

    for (const fact of facts) {
      hear(fact);
      if (fact.type !== "turn-ended") continue;
      if (holder.allowance !== null) holder.allowance -= fact.turn.usage.usd ?? 0;
      if (holder.tokenAllowance !== undefined) holder.tokenAllowance -= totalTokens(fact.turn.usage);
    }
    // Its worker may have died before a heartbeat could tell of the turn.
    if (action.kind === "turn" && heard.has("turn-started"))
      hear({ type: "turn-ended", visit: action.visit, turn: bareTurn({ kind: "interrupted" }) });
    if (!holds) footing.holder = null;
  }
}
