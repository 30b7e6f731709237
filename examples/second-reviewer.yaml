# yaml-language-server: $schema=../lineage.schema.json
# One agent builds and another reviews, so that the two share no blind spot.
backlog: TODO.md
test: npm test
agent: claude

agents:
  # Any program that reads a prompt on stdin and writes a report. See docs/reference/agents.md.
  critic: { type: command, command: [node, tools/review.mjs] }

steps:
  build:
  lint:
    do: check
    run: npm run lint
    on_fail: { to: build, memory: resume }
  review:
    agent: critic
    prompt: |
      Review "{{ task.title }}" for security alone: injection, leaked secrets and missing checks of access.
    on_fail: build
  land:
