import { OPENCODE } from "../../src/agents/acp/opencode.ts";
import { opencode } from "../support/agents.ts";
import { conformance } from "./suite.ts";

conformance(opencode, OPENCODE.profile);
