// How long a hook takes when it has nothing to do, as at most turns of a session.
import assert from "node:assert/strict";

export const title = "A Stop hook with nothing to do, against a bare node start";
export const target = 2;
export const rounds = 41;

export function prepare({ repository }) {
  const sources = Array.from({ length: 200 }, (_, n) => [`src/${n}.js`, `export default ${n};\n`]);
  const { root, node, lineage } = repository({
    "lineage.yaml": "test: none\n",
    ...Object.fromEntries(sources),
  });
  const send = (hook_event_name) =>
    lineage(["hook", "claude"], JSON.stringify({ hook_event_name, session_id: "bench", cwd: root }));
  assert.match(send("SessionStart"), /One task a session/);
  return { subject: () => assert.equal(send("Stop"), ""), baseline: () => node(["-e", ""]) };
}
