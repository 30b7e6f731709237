/** A transcript as compact JSON, for the index and for passing between threads. Flat lists parse fastest. */
import type { ModelRequest, Thread, Transcript } from "../../core/transcript/transcript.ts";

interface PackedThread extends Omit<Thread, "requests"> {
  ids: string[];
  /** `WIDTH` for each request, in the order of `pack`. */
  numbers: number[];
}

type Packed = Omit<Transcript, "threads"> & { models: string[]; threads: PackedThread[] };

const WIDTH = 8;

export function pack(transcript: Transcript): string {
  const models: string[] = [];
  const threads = transcript.threads.map(({ requests, ...thread }) => {
    const numbers: number[] = [];
    let before = 0;
    for (const { at, model, input, cache_write, cache_read, output, writtenForAnHour, copied } of requests) {
      if (!models.includes(model)) models.push(model);
      numbers.push(at - before, models.indexOf(model), Number(copied));
      numbers.push(input, cache_write, cache_read, output, writtenForAnHour);
      before = at;
    }
    return { ...thread, ids: requests.map(({ id }) => id), numbers };
  });
  return JSON.stringify({ ...transcript, models, threads } satisfies Packed);
}

export function unpack(json: string): Transcript {
  const { models, threads, ...transcript } = JSON.parse(json) as Packed;
  return {
    ...transcript,
    threads: threads.map(({ ids, numbers, ...thread }) => ({
      ...thread,
      requests: requestsOf(ids, numbers, models),
    })),
  };
}

function requestsOf(
  ids: readonly string[],
  numbers: readonly number[],
  models: readonly string[],
): ModelRequest[] {
  let at = 0;
  return ids.map((id, index) => {
    const row = index * WIDTH;
    at += numbers[row] ?? 0;
    return {
      id,
      at,
      model: models[numbers[row + 1] ?? 0] ?? "",
      copied: numbers[row + 2] === 1,
      input: numbers[row + 3] ?? 0,
      cache_write: numbers[row + 4] ?? 0,
      cache_read: numbers[row + 5] ?? 0,
      output: numbers[row + 6] ?? 0,
      writtenForAnHour: numbers[row + 7] ?? 0,
    };
  });
}
