import { chooseMemory } from "session-lineage";

const { use, reasons } = chooseMemory({
  session: { idleSeconds: 40, contextTokens: 60_000, cacheTtlSeconds: 300, windowTokens: 200_000 },
  flags: { filesChanged: ["src/auth.ts"] },
});
console.log(use, reasons[0]?.code); // brief files-changed
