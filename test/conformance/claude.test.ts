import { CLAUDE } from "../../src/agents/claude/profile.ts";
import { claude } from "../support/agents.ts";
import { conformance } from "./suite.ts";

conformance(claude, CLAUDE);
