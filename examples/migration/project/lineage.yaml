backlog: TODO.md
test: node test/users.mjs
checks:
  worker-deployed: node scripts/worker-version.mjs
agents:
  scripted: { type: command, command: [node, scripts/agent.mjs], sessions: true }
