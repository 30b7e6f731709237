/** Temporal's signals, with the types of the protocol. */
import { defineSignal, getExternalWorkflowHandle, setHandler } from "@temporalio/workflow";
import type { RunSignals, TaskSignals } from "../core/protocol.ts";

type Signals = RunSignals & TaskSignals;

export function on<Name extends keyof Signals>(name: Name, handle: (value: Signals[Name]) => void): void {
  setHandler(defineSignal<[Signals[Name]]>(name), handle);
}

export function send<Name extends keyof Signals>(
  workflow: string,
  name: Name,
  value: Signals[Name],
): Promise<void> {
  return getExternalWorkflowHandle(workflow).signal(name, value);
}
