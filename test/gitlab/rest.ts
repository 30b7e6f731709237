// The part of GitLab's REST API that the stand-in answers. A route returns { status, json, log, wrote }, or nothing
// for what is not there. A list is paged by the server.
import { FORK, PROJECT } from "./world.ts";

const time = (at) => (at ? new Date(at).toISOString() : null);
const found = (json) => (json ? { json } : undefined);
const refused = (status, message) => ({ status, json: { message } });
const byIid = (items, iid) => items.find((each) => each.iid === Number(iid));

function showProject(world, { id, path }) {
  return {
    id,
    path_with_namespace: path,
    web_url: `http://${world.address}/${path}`,
    builds_access_level: "enabled",
  };
}

function showPull(world, pull) {
  const { notes: _notes, updatedAt, ...fields } = pull;
  return { ...fields, sha: world.headOf(pull), updated_at: time(updatedAt) };
}

function showIssue({ iid, title, body, state }) {
  return { iid, title, description: body, state };
}

function showNote(
  world,
  { id, body, author, at, system = false, internal = false, file, line, type = null, resolved },
) {
  const position = { position_type: line ? "text" : "file", old_path: file, new_path: file, old_line: null };
  return {
    id,
    type,
    body,
    author: world.user(author),
    created_at: time(at),
    system,
    internal,
    confidential: internal,
    resolvable: type !== null,
    ...(type !== null && { resolved: resolved ?? false }),
    ...(file && { position: { ...position, new_line: line ?? null } }),
  };
}

function showPipeline(world, each) {
  const { id, project_id, sha, ref, source, updatedAt } = each;
  const web_url = `${world.web}/-/pipelines/${id}`;
  return {
    id,
    project_id,
    sha,
    ref,
    source,
    status: world.statusOf(each),
    updated_at: time(updatedAt),
    web_url,
  };
}

function showJob(world, { id, kind, name, status, allow_failure = false, endedAt, reason, downstream }) {
  return {
    id,
    name,
    status,
    allow_failure,
    finished_at: time(endedAt),
    web_url: `${world.web}/-/jobs/${id}`,
    ...(status === "failed" && { failure_reason: reason ?? "script_failure" }),
    ...(kind === "bridge" && { downstream_pipeline: downstream ? showPipeline(world, downstream) : null }),
  };
}

function showStatus(
  pipeline,
  { id, name, status, allow_failure = false, endedAt, url = null, description = null },
) {
  const finished_at = time(endedAt);
  return {
    id,
    name,
    status,
    allow_failure,
    finished_at,
    target_url: url,
    description,
    pipeline_id: pipeline.id,
  };
}

function pipelinesIn({ world, project }) {
  return world.pipelines.filter(({ project_id }) => project_id === project.id);
}

function findJob(request, id) {
  return pipelinesIn(request)
    .flatMap(({ jobs }) => jobs)
    .find((job) => job.id === Number(id) && job.kind === "job");
}

/** Unlike GitLab, it would open a second merge request for a branch, so that a test can see one. */
function openPull({ world, project, body }) {
  const { source_branch, target_branch, title, target_project_id = project.id } = body;
  if (!title || !target_branch) return { status: 400, json: { error: "title or target_branch is missing" } };
  if (!world.tipOf(source_branch)) return refused(400, { source_branch: ["does not exist"] });
  if (target_project_id !== PROJECT.id) return refused(422, ["The fork takes no merge requests"]);
  const pull = world.addPull({ source_branch, target_branch, title, source_project_id: project.id });
  pull.description = world.interpret(pull, body.description ?? "");
  return { status: 201, json: showPull(world, pull), wrote: "pull" };
}

function postNote({ world, body }, subject, wrote, thread) {
  if (!subject) return undefined;
  if (!body.body?.trim()) return { status: 400, json: { error: "body is missing" } };
  const text = world.interpret(subject, body.body);
  if (!text) return { status: 202, json: { commands_changes: {}, summary: ["Commands applied"] }, wrote };
  const fields = { author: "tester", body: text, isPosted: true };
  const note = thread ? world.addReply(subject, thread, fields) : world.addNote(subject, fields);
  return { status: 201, json: showNote(world, note), wrote };
}

const ROUTES = {
  "GET /user": ({ world }) => found(world.user("tester")),
  "GET /users/:id": ({ world }, id) => {
    const login = world.logins[id - 1];
    return found(login && { ...world.user(login), bot: world.bots.has(login) });
  },
  "GET /": ({ world, project }) => found(showProject(world, project)),
  "GET /members/all/:id": ({ world }, id) => {
    const login = world.logins[id - 1];
    return found(world.members[login] && { ...world.user(login), access_level: world.members[login] });
  },

  "GET /merge_requests": ({ world, query }) => {
    const { state = "all", source_branch, sort } = query;
    const pulls = world.pulls
      .filter((pull) => ["all", pull.state].includes(state))
      .filter((pull) => (source_branch ?? pull.source_branch) === pull.source_branch)
      .map((pull) => showPull(world, pull));
    return found(sort === "asc" ? pulls : pulls.reverse());
  },
  "POST /merge_requests": openPull,
  "PUT /merge_requests/:iid": ({ world, body }, iid) => {
    const pull = byIid(world.pulls, iid);
    if (!pull) return undefined;
    Object.assign(pull, { description: world.interpret(pull, body.description), updatedAt: world.tick() });
    return { json: showPull(world, pull), wrote: "pull" };
  },
  "GET /merge_requests/:iid/pipelines": ({ world }, iid) => {
    const pull = byIid(world.pulls, iid);
    return found(pull && world.pipelinesOf(pull).map((each) => showPipeline(world, each)));
  },
  "GET /merge_requests/:iid/discussions": ({ world }, iid) => {
    const pull = byIid(world.pulls, iid);
    const discussions = new Map();
    for (const note of pull?.notes ?? []) {
      const id = note.discussion;
      if (!discussions.has(id)) discussions.set(id, { id, individual_note: !note.type, notes: [] });
      discussions.get(id).notes.push(showNote(world, note));
    }
    return found(pull && [...discussions.values()]);
  },
  "POST /merge_requests/:iid/notes": (request, iid) =>
    postNote(request, byIid(request.world.pulls, iid), "comment"),
  "POST /merge_requests/:iid/discussions/:id/notes": (request, iid, id) => {
    const pull = byIid(request.world.pulls, iid);
    const first = pull?.notes.find(({ discussion }) => discussion === id);
    if (first?.system) return refused(400, "400 Bad request - Discussion can not be replied to.");
    return first && postNote(request, pull, "comment", first);
  },

  "GET /pipelines": (request) =>
    found(
      pipelinesIn(request)
        .filter(({ sha, source }) => source !== "parent_pipeline" && (request.query.sha ?? sha) === sha)
        .map((each) => showPipeline(request.world, each))
        .reverse(),
    ),
  "GET /pipelines/:id": (request, id) => {
    const each = pipelinesIn(request).find((pipeline) => pipeline.id === Number(id));
    return found(each && { ...showPipeline(request.world, each), yaml_errors: each.yaml_errors ?? null });
  },
  "GET /pipelines/:id/:kind": (request, id, kinds) =>
    found(
      pipelinesIn(request)
        .find((pipeline) => pipeline.id === Number(id))
        ?.jobs.filter(({ kind, retried }) => `${kind}s` === kinds && !retried)
        .map((job) => showJob(request.world, job))
        .reverse(),
    ),
  "GET /jobs/:id": (request, id) => {
    const job = findJob(request, id);
    return found(job && showJob(request.world, job));
  },
  "GET /jobs/:id/trace": (request, id) => {
    const job = findJob(request, id);
    return job && { log: typeof job.log === "function" ? job.log() : [job.log ?? ""] };
  },
  "GET /repository/commits/:sha": (request, sha) => {
    const parent_ids = pipelinesIn(request).find((each) => each.sha === sha)?.parents;
    return found(parent_ids && { id: sha, parent_ids });
  },
  "GET /repository/commits/:sha/statuses": (request, sha) =>
    found(
      pipelinesIn(request)
        .filter((each) => each.sha === sha && each.source !== "parent_pipeline")
        .filter(({ id }) => Number(request.query.pipeline_id ?? id) === id)
        .flatMap((each) => each.jobs.filter(({ retried }) => !retried).map((job) => showStatus(each, job))),
    ),

  "GET /issues/:iid": ({ world }, iid) => {
    const issue = byIid(world.issues, iid);
    return found(issue && showIssue(issue));
  },
  "PUT /issues/:iid": ({ world, body }, iid) => {
    const issue = byIid(world.issues, iid);
    const state = { close: "closed", reopen: "opened" }[body.state_event];
    if (!state) return { status: 400, json: { error: "state_event does not have a valid value" } };
    return (
      issue && {
        json: showIssue(Object.assign(issue, { state, updatedAt: world.tick() })),
        wrote: "issue-state",
      }
    );
  },
  "GET /issues/:iid/notes": ({ world, query }, iid) => {
    const notes = byIid(world.issues, iid)?.notes.map((note) => showNote(world, note));
    return found(query.sort === "asc" ? notes : notes?.reverse());
  },
  "POST /issues/:iid/notes": (request, iid) =>
    postNote(request, byIid(request.world.issues, iid), "issue-comment"),
  "GET /issues/:iid/resource_label_events": ({ world }, iid) =>
    found(
      byIid(world.issues, iid)?.labelEvents.map(({ name, action, at }) => ({
        action,
        label: { name },
        user: world.user("maintainer"),
        created_at: time(at),
      })),
    ),
};

const PATTERNS = Object.entries(ROUTES).map(([line, route]) => ({
  pattern: new RegExp(`^${line.replace(/:\w+/g, "([^/]+)")}$`),
  route,
}));

/** The project that a path is under, if any, and the rest of the path. */
export function splitPath(pathname) {
  const path = pathname.replace(/^\/api(?:\/v4)?/, "");
  const [, name = "", rest] = /^\/projects\/([^/]+)(.*)/.exec(path) ?? [];
  const project = [PROJECT, FORK].find((each) =>
    [String(each.id), each.path].includes(decodeURIComponent(name)),
  );
  return project ? { project, path: rest || "/" } : { path };
}

export function answerRest(line, request) {
  const { pattern, route } = PATTERNS.find((each) => each.pattern.test(line)) ?? {};
  return route?.(request, ...pattern.exec(line).slice(1)) ?? refused(404, "404 Not found");
}
