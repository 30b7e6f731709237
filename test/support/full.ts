// CI must end in 25 minutes on two cores. So the slowest variants run only under `npm run test:full` and its kin.
import { test } from "vitest";

export const FULL = import.meta.env.MODE === "full";

export const slowTest = test.runIf(FULL);
