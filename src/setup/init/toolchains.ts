/** Every ecosystem that `init` knows, in the order in which their tests are preferred. */
import { type Folder, scriptCommand, type Toolchain } from "./folder.ts";
import { nodeToolchain } from "./node.ts";
import { pythonToolchain } from "./python.ts";

export function detectToolchains(folder: Folder): Toolchain[] {
  return [nodeToolchain, dotnet, go, cargo, mix, maven, gradle, pythonToolchain, make].flatMap(
    (each) => each(folder) ?? [],
  );
}

function dotnet({ names }: Folder): Toolchain | undefined {
  if (!names.some((name) => /\.(slnx?|[cf]sproj)$/.test(name))) return undefined;
  return { test: "dotnet test", tools: ["dotnet"] };
}

function go({ names }: Folder): Toolchain | undefined {
  if (!names.includes("go.mod")) return undefined;
  const golangci = names.some((name) => name.startsWith(".golangci."));
  return {
    test: "go test ./...",
    lint: [golangci ? "golangci-lint run" : "go vet ./..."],
    tools: ["go", "gofmt", ...(golangci ? ["golangci-lint"] : [])],
  };
}

function cargo({ names }: Folder): Toolchain | undefined {
  if (!names.includes("Cargo.toml")) return undefined;
  return { test: "cargo test", lint: ["cargo clippy -- -D warnings"], tools: ["cargo", "rustfmt"] };
}

function mix({ names, text }: Folder): Toolchain | undefined {
  if (!names.includes("mix.exs")) return undefined;
  const lint = [
    ...(names.includes(".formatter.exs") ? ["mix format --check-formatted"] : []),
    ...(text("mix.exs").includes("{:credo,") ? ["mix credo"] : []),
  ];
  return { test: "mix test", setup: "mix deps.get", lint, tools: ["mix", "elixir"] };
}

/** Maven and Gradle fetch what they need as they build, so neither has a `setup`. */
function maven(folder: Folder): Toolchain | undefined {
  if (!folder.names.includes("pom.xml")) return undefined;
  const program = scriptCommand(folder, "mvnw") ?? "mvn";
  return { test: `${program} test`, tools: [program, "java"] };
}

function gradle(folder: Folder): Toolchain | undefined {
  if (!folder.names.some((name) => /^(build|settings)\.gradle(\.kts)?$/.test(name))) return undefined;
  const program = scriptCommand(folder, "gradlew") ?? "gradle";
  // A daemon would serve every task, and be stopped with the command that happened to start it.
  return { test: `${program} test --no-daemon`, tools: [program, "java"] };
}

function make({ text }: Folder): Toolchain | undefined {
  const rules = ["Makefile", "makefile", "GNUmakefile"].map(text).join("\n");
  if (rules.trim() === "") return undefined;
  return { test: /^test\s*:(?!=)/m.test(rules) ? "make test" : undefined, tools: ["make"] };
}
