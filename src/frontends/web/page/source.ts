/** Where answers come from: the server, whose pulse says when to ask again, or an export's own archive. */
import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { HumanDecision } from "../../../core/events.ts";
import { runCommand } from "../../../core/words.ts";
import {
  type Answer,
  type Archive,
  addressOf,
  type Pulse,
  type Query,
  type ResourceName,
} from "../views/api.ts";

const PULSE_MS = 1000;

const embedded = document.getElementById("archive")?.textContent;
/** Set in an export. */
export const archive = embedded ? (JSON.parse(embedded) as Archive) : null;

const token = new URLSearchParams(location.search).get("token");

/** The longest answer since the last pulse. A large project is asked less often, to leave the run its cores. */
let slowest = 0;

/** Rejects with a message for the person. */
async function request<Result>(address: string, body?: object): Promise<Result> {
  if (archive) {
    if (Object.hasOwn(archive.answers, address)) return archive.answers[address] as Result;
    throw new Error("This export leaves that out. `lineage ui` has it all, where the run took place.");
  }
  const began = performance.now();
  const response = await fetch(`/api/${address}`, {
    headers: { Authorization: `Bearer ${token}` },
    ...(body && { method: "POST", body: JSON.stringify(body), referrerPolicy: "same-origin" }),
  }).catch(() => {
    throw new Error("The server does not answer. Start `lineage ui` again, and open its new link.");
  });
  slowest = Math.max(slowest, Math.min(performance.now() - began, 2 * PULSE_MS));
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Result;
}

export function say(task: string, word: HumanDecision): Promise<Pulse> {
  return request("word", { task, word });
}

export interface Live extends Pulse {
  /** Goes up with every pulse during a run, for what grows between two changes of the stamp. */
  beat: number;
  lost: boolean;
  /** Takes a pulse that came some other way. */
  hear: (pulse: Pulse) => void;
}

const STILL: Live = { stamp: "", running: false, again: runCommand(), beat: 0, lost: false, hear() {} };
export const LiveContext = createContext(STILL);

export function usePulse(): Live {
  const [live, setLive] = useState(STILL);
  const hear = (pulse: Pulse): void =>
    setLive((last) =>
      last.stamp === pulse.stamp && !pulse.running && !last.lost
        ? last
        : { ...pulse, beat: last.beat + 1, lost: false, hear },
    );
  useEffect(() => {
    const lose = (): void => setLive((last) => ({ ...last, running: false, lost: true }));
    const take = async (): Promise<void> => {
      await request<Pulse>("pulse").then(hear, lose);
      setTimeout(() => void take(), Math.max(PULSE_MS, 3 * slowest));
      slowest = 0;
    };
    if (!archive) void take();
  }, []);
  return live;
}

export interface Asked<Value> {
  value?: Value;
  error?: string;
}

/** The last answer stays while a newer one is fetched. `growing` asks again at every beat. */
export function useAnswer<Name extends ResourceName>(
  name: Name,
  query: Query<Name>,
  { growing = false } = {},
): Asked<Answer<Name>> {
  const { stamp, beat, lost } = useContext(LiveContext);
  const address = addressOf(name, query);
  const wanted = `${address} ${stamp} ${growing && beat}`;
  const [got, setGot] = useState<Asked<Answer<Name>> & { address?: string; wanted?: string }>({});
  const asking = useRef(false);

  // One question at a time, so that a slow answer is neither piled on nor overtaken.
  useEffect(() => {
    if (asking.current || got.wanted === wanted || !(archive || stamp || lost)) return;
    asking.current = true;
    const settle = (asked: Asked<Answer<Name>>): void => {
      asking.current = false;
      setGot((last) => ({
        value: last.address === address ? last.value : undefined,
        ...asked,
        address,
        wanted,
      }));
    };
    request<Answer<Name>>(address).then(
      (value) => settle({ value }),
      (error: Error) => settle({ error: error.message }),
    );
  }, [wanted, got, lost]);
  return got.address === address ? got : {};
}
