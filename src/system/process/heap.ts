/** How this process's own memory grows. */
import { setFlagsFromString } from "node:v8";

/**
 * Has garbage collected once it is a quarter of what is in use, and keeps the space for new objects at its present
 * size. V8 would let both grow several times over, and a run goes on for hours beside agents and tests that need the
 * memory. It is for a command, and never for the library.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=25");
  setFlagsFromString("--semi-space-growth-factor=1");
}
