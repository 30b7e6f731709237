/** The shells that have completion. Apart from their scripts, so that `--help` does not load those. */
export const SHELLS = ["bash", "zsh", "fish"] as const;
export type Shell = (typeof SHELLS)[number];
