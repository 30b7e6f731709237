/** How this process's own memory grows. */
import { setFlagsFromString } from "node:v8";

/**
 * Has garbage collected once it is a quarter of what is in use. V8 would let it reach three times as much, and a run
 * goes on for hours beside agents and tests that need the memory. It is for a command, and never for the library.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=25");
}
