export { usageText } from "../../core/usage-text.ts";
