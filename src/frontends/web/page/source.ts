/** Where the page gets its data: from the server, which it polls for changes, or from an export's own archive. */
import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { runCommand } from "../../../core/human-decision.ts";
import {
  type ApiAnswer,
  type ApiQuery,
  addressOf,
  type ExportArchive,
  type Requests,
  type ResourceName,
  type ServerState,
} from "../views/api.ts";

const POLL_MS = 1000;

const embedded = document.getElementById("archive")?.textContent;
/** Set in an export. */
export const archive = embedded ? (JSON.parse(embedded) as ExportArchive) : null;

const token = new URLSearchParams(location.search).get("token");

/**
 * The slowest request since the last poll, in milliseconds. A slow project is polled less often, to leave the
 * CPU to the run.
 */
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
  slowest = Math.max(slowest, Math.min(performance.now() - began, 2 * POLL_MS));
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Result;
}

export function post<Name extends keyof Requests>(name: Name, body: Requests[Name]): Promise<ServerState> {
  return request(name, body);
}

export interface LiveState extends ServerState {
  /** Counts the polls during a run, so that output which grows while the stamp stays the same is fetched again. */
  polls: number;
  /** When this state was read, in milliseconds since 1970. */
  at: number;
  /** Whether the server has stopped answering. The rest then stays as it was last seen. */
  lost: boolean;
  /** Applies a state that came in the reply to a post, without waiting for the next poll. */
  update: (state: ServerState) => void;
}

const INITIAL: LiveState = {
  stamp: "",
  running: false,
  stopping: false,
  leftovers: 0,
  at: 0,
  again: runCommand(),
  polls: 0,
  lost: false,
  update() {},
};
export const LiveContext = createContext(INITIAL);

export function useLiveState(): LiveState {
  const [live, setLive] = useState(INITIAL);
  const update = (state: ServerState): void =>
    setLive((last) =>
      last.stamp === state.stamp && last.leftovers === state.leftovers && !state.running && !last.lost
        ? last
        : { ...state, polls: last.polls + 1, at: Date.now(), lost: false, update },
    );
  useEffect(() => {
    const lose = (): void => setLive((last) => ({ ...last, lost: true }));
    const poll = async (): Promise<void> => {
      await request<ServerState>("pulse").then(update, lose);
      setTimeout(() => void poll(), Math.max(POLL_MS, 3 * slowest));
      slowest = 0;
    };
    if (!archive) void poll();
  }, []);
  return live;
}

export interface Fetched<Value> {
  value?: Value;
  error?: string;
}

/**
 * Fetches a resource, and again whenever the stamp changes, or at every poll if it is `growing`. The last
 * answer stays while a newer one loads.
 */
export function useAnswer<Name extends ResourceName>(
  name: Name,
  query: ApiQuery<Name>,
  { growing = false } = {},
): Fetched<ApiAnswer<Name>> {
  const { stamp, polls, lost } = useContext(LiveContext);
  const address = addressOf(name, query);
  const wanted = `${address} ${stamp} ${growing && polls}`;
  const [latest, setLatest] = useState<Fetched<ApiAnswer<Name>> & { address?: string; wanted?: string }>({});
  const isFetching = useRef(false);

  // One request at a time, so that slow requests neither pile up nor arrive out of order.
  useEffect(() => {
    if (isFetching.current || latest.wanted === wanted || !(archive || stamp || lost)) return;
    isFetching.current = true;
    const settle = (fetched: Fetched<ApiAnswer<Name>>): void => {
      isFetching.current = false;
      setLatest((last) => ({
        value: last.address === address ? last.value : undefined,
        ...fetched,
        address,
        wanted,
      }));
    };
    request<ApiAnswer<Name>>(address).then(
      (value) => settle({ value }),
      (error: Error) => settle({ error: error.message }),
    );
  }, [wanted, latest, lost]);
  return latest.address === address ? latest : {};
}
