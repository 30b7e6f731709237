// Lineage's interfaces, a fact a line. A later release may add lines, and may lose none.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buildProgram } from "../../src/frontends/cli/program.ts";
import { configJsonSchema } from "../../src/project/config/schema.ts";
import { MAIN, PACKAGE } from "../support/project.ts";

export function commandLine() {
  return buildProgram(() => {}).commands.flatMap((command) =>
    [
      "exists",
      ...command.registeredArguments.flatMap(({ required, variadic, argChoices = [] }, index) =>
        [
          "exists",
          !required && "is optional",
          variadic && "repeats",
          ...argChoices.map((each) => `takes ${each}`),
        ]
          .filter(Boolean)
          .map((fact) => `argument ${index + 1} ${fact}`),
      ),
      ...command.options.flatMap(({ short, long, required, optional, mandatory }) =>
        [short, long]
          .filter(Boolean)
          .flatMap((flag) => [`${flag}${required || optional ? " VALUE" : ""}`, ...(optional ? [flag] : [])])
          .flatMap((use) => (mandatory ? [use] : [use, `[${use}]`])),
      ),
    ].map((fact) => `command ${command.name()} ${fact}`),
  );
}

/** Each field of a JSON value, with the type of each that is not null. */
export function fieldsOf(value, path) {
  if (value === null) return [path];
  if (Array.isArray(value)) return [path, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))];
  if (typeof value !== "object") return [path, `${path}: ${typeof value}`];
  return [path, ...Object.entries(value).flatMap(([key, field]) => fieldsOf(field, `${path}.${key}`))];
}

/** Without the lines that a longer one implies. */
export function tersely(lines) {
  const all = new Set(lines);
  const isImplied = (line) =>
    line.startsWith("json ")
      ? lines.some((other) => /^[.:[]/.test(other.slice(line.length)) && other.startsWith(line))
      : all.has(`${line}?`) || (/^command \S+ -/.test(line) && all.has(line.replace(/ (-.*)/, " [$1]")));
  return lines.filter((line) => !isImplied(line));
}

/** Each key that a JSON Schema accepts, and each of its choices. */
function acceptedBy(schema, path) {
  const { properties = {}, required = [], items, additionalProperties, anyOf, oneOf } = schema;
  const type = properties.type?.const;
  return [
    ...(schema.enum ?? []).map((choice) => `${path} = ${choice}`),
    ...Object.entries(properties).flatMap(([key, inner]) => {
      const field = `${path}${type ? `(${type})` : ""}.${key}`;
      return [field, ...(required.includes(key) ? [] : [`${field}?`]), ...acceptedBy(inner, field)];
    }),
    ...(items ? acceptedBy(items, `${path}[]`) : []),
    ...(additionalProperties ? acceptedBy(additionalProperties, `${path}.*`) : []),
    ...(anyOf ?? oneOf ?? []).flatMap((form) => acceptedBy(form, path)),
  ];
}

export const settings = () => acceptedBy(configJsonSchema(), "setting ");

export async function mcpTools({ root: cwd, env }) {
  const server = spawn(process.execPath, [MAIN, "mcp"], { cwd, env });
  const closed = once(server, "close");
  const params = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  const messages = [
    { id: 1, method: "initialize", params },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/list" },
  ];
  for (const message of messages) server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  try {
    for await (const line of createInterface(server.stdout)) {
      const tools = JSON.parse(line).result?.tools;
      if (tools)
        return tools.flatMap(({ name, inputSchema }) => [
          `mcp ${name}`,
          ...acceptedBy(inputSchema, `mcp ${name} `),
        ]);
    }
  } finally {
    server.kill();
    await closed;
  }
}

const ROUTES = [
  "/",
  "/api/pulse",
  "/api/overview",
  "/api/task?id=landed",
  "/api/text?task=landed&part=diff&page=1",
  "/api/log?page=1",
  "/api/audit",
  "/api/experiments",
];

/** The server's addresses that answer, and the views that a link's fragment may name. */
export async function answeredRoutes(link) {
  const headers = { authorization: `Bearer ${link.searchParams.get("token")}`, origin: link.origin };
  const statusOf = async (route, method) =>
    `page ${method} ${route} ${(await fetch(new URL(route, link), { method, headers })).status}`;
  const views = readFileSync(join(PACKAGE, "src/frontends/web/page/main.tsx"), "utf8").matchAll(
    /view === "(\w+)"/g,
  );
  return [
    ...(await Promise.all(ROUTES.map((route) => statusOf(route, "GET")))),
    // With no body it is refused, and records nothing.
    await statusOf("/api/word", "POST"),
    ...[...views].map(([, view]) => `page #${view}`),
  ];
}
