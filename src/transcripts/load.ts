/** Many files to transcripts, through the index. */
import type { Transcript } from "../core/audit/transcript.ts";
import { errorCode, InputError, messageOf } from "../input/input-error.ts";
import { cacheFolder, prune, recall, remember } from "./cache.ts";
import type { Notice, TranscriptFile } from "./files.ts";
import { readTranscript } from "./read.ts";

/** In the order of `files`. One that cannot be read is left out, with a notice. */
export async function loadTranscripts(
  files: readonly TranscriptFile[],
  notice: Notice,
): Promise<Transcript[]> {
  const folder = cacheFolder();
  const transcripts = files.flatMap((file) => {
    try {
      const known = recall(folder, file);
      if (known) return known;
      const transcript = readTranscript(file.path, file.modifiedAt);
      remember(folder, file, transcript);
      return transcript;
    } catch (error) {
      if (errorCode(error) === undefined && !(error instanceof InputError)) throw error;
      notice(`${file.path} is left out: ${messageOf(error)}`);
      return [];
    }
  });
  prune(folder, files);
  return transcripts;
}
