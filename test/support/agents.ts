// The pinned agent programs, each set up in a project's scratch HOME with a dummy key and a scripted model.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { CLAUDE, claudeEnvironment } from "./claude.ts";
import { bash, Model, type Reply, report, writeFile } from "./model.ts";
import { type Move, OpenAiModel, type Script, type Seen } from "./openai-model.ts";
import { PACKAGE, Project, TEST } from "./project.ts";

export const pinned = (name: string) => join(PACKAGE, "test/agents/node_modules/.bin", name);

export interface Subject {
  /** Its entry under `agents`. */
  settings: object;
  /** A model other than its default: as a step names it, and as the server sees it. */
  model: [string, string];
  /** The folder under HOME that holds its sessions. */
  sessions: string;
  /** Points the program at a new scripted model. */
  connect(project: Project, script: Script): Promise<{ requests: Seen[] }>;
}

function writeInHome({ home }: Project, path: string, content: string) {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), content);
}

function asReply({ say, write, shell, report: fields, refuse, hang, before }: Move): Reply {
  return {
    text: say,
    hang,
    before,
    error: refuse && { status: refuse.status, type: "api_error", message: "Refused by the script" },
    ...(write && writeFile(...write)),
    ...(shell && bash(shell)),
    ...(fields && report(fields)),
  };
}

export const claude: Subject = {
  settings: { type: "claude", command: [CLAUDE] },
  model: ["claude-haiku-4-5", "claude-haiku-4-5"],
  sessions: ".claude/projects",
  async connect(project, script) {
    const model = new Model((turn) => script(turn).map(asReply));
    Object.assign(project.env, claudeEnvironment(await model.listen(), project.scratch));
    return model;
  },
};

export const codex: Subject = {
  settings: { type: "codex", command: [pinned("codex")] },
  model: ["gpt-6-sol", "gpt-6-sol"],
  sessions: ".codex/sessions",
  async connect(project, script) {
    const model = new OpenAiModel(script);
    project.env.SCRIPTED_KEY = "dummy";
    writeInHome(
      project,
      ".codex/config.toml",
      `model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "${await model.listen()}"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
[analytics]
enabled = false
[features]
plugins = false
`,
    );
    return model;
  },
};

export const opencode: Subject = {
  settings: { type: "opencode", command: [pinned("opencode")] },
  model: ["scripted/large", "large"],
  sessions: ".local/share/opencode",
  async connect(project, script) {
    const model = new OpenAiModel(script);
    const priced = {
      limit: { context: 200_000, output: 8000 },
      cost: { input: 1, output: 10, cache_read: 0.1 },
    };
    const scripted = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: await model.listen(), apiKey: "dummy" },
      models: { small: priced, large: priced },
    };
    const config = {
      model: "scripted/small",
      autoupdate: false,
      share: "disabled",
      enabled_providers: ["scripted"],
      provider: { scripted },
    };
    // It would otherwise fetch a list of models, and its plugin package.
    Object.assign(project.env, { OPENCODE_DISABLE_MODELS_FETCH: "1", npm_config_offline: "true" });
    writeInHome(project, ".config/opencode/opencode.json", JSON.stringify(config));
    return model;
  },
};

/** A project whose configuration is exactly `config`, over a backlog and a test command. */
export function projectWith(config: object, { tasks = ["One"], files = {} } = {}) {
  const settings = stringify({ backlog: "TODO.md", test: TEST, ...config });
  return new Project({ tasks, files: { ...files, "lineage.yaml": settings } });
}

/** A project in which `subject` works every step. `settings` are added to its entry. */
export async function projectOf(subject: Subject, { settings = {}, files = {}, ...config }, script: Script) {
  const agents = { subject: { ...subject.settings, ...settings } };
  const project = projectWith({ agent: "subject", agents, ...config }, { files });
  return { project, model: await subject.connect(project, script) };
}

/** A line with no review, for a test that is about the build alone. */
export const buildOnly = (build: object = {}) => ({ build, land: {} });

export const DONE: Move = { report: {} };
export const WORK: Move = { write: ["src/one.txt", "one\n"] };

export const DOCS_SERVER = {
  command: process.execPath,
  args: [join(PACKAGE, "test/support/mcp-server.mjs")],
  env: { ANSWER: "FROM-THE-SERVER" },
};

/** The entry under `agents` for the ACP agent of acp-agent.mjs. */
export const faultyAcp = (fault = "none") => ({
  type: "acp",
  command: ["node", join(PACKAGE, "test/support/acp-agent.mjs"), fault],
});
