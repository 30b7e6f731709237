# yaml-language-server: $schema=../lineage.schema.json
# A strong model plans, a person approves the plan, and a cheaper model builds from it.
backlog: TODO.md
test: npm test
agent: claude

steps:
  plan:
    model: opus
    effort: high
  agree:
    do: approve
    # `lineage reject --why` goes back to the planner, who still has the code in mind.
    on_fail: { to: plan, memory: auto }
  build:
    # The plan carries the intent, so the builder needs none of the planner's conversation.
    model: sonnet
    budget: { time: 45m, usd: 5, context: 150k }
  review:
    reads: [task, plan, diff, checks, keeps, findings]
    on_fail: build
  land:
