# yaml-language-server: $schema=../lineage.schema.json
# One session studies the code. Two forks of it then try rival approaches, and the faster result lands.
backlog: TODO.md
test: npm test
agent: claude

steps:
  plan:
    prompt: Find out where the time goes in this task's code, and what any fix must leave as it is.
  race:
    from: plan
    approaches:
      cache: Keep the algorithm, and cache its results.
      rewrite: Replace the algorithm with one that does less work.
    # It prints a time in milliseconds as its last number.
    score: npm run --silent bench
    prefer: lowest
  review:
    on_fail: fix
  land:
  fix:
    do: build
    # The winner's session, if its context is still true and worth its price.
    from: race
    next: review
