consultantMode: external  # allowed: disabled | internal | external; default: disabled
delegationMode: force  # allowed: manual | auto | force; default: manual
parallelMode: force  # allowed: manual | auto | force; default: auto
mcpMode: force  # allowed: auto | force; default: auto
preferExternalWorker: true  # allowed: false | true; default: false
preferExternalReviewer: true  # allowed: false | true; default: false
externalProvider: auto  # allowed: auto | codex | claude | gemini | qwen; default: auto
externalPriorityProfile: quality-first  # allowed: balanced | quality-first | <your profile>; default: balanced
reserveResolver: wrapper:tools/ask.sh  # allowed: claude-sonnet | claude-wrapper | disabled | wrapper:<command>; default: claude-sonnet
externalPriorityProfiles:  # allowed: profile -> lane -> candidates in order
  balanced:  # the default profile
    advisory.repo-understanding: [claude, codex, reserve]  # explaining code that exists
    advisory.design-adr: [claude, codex, reserve]  # weighing and recording design decisions
    design.ui-ux-structure: [codex, claude]  # shaping an interface ahead of its code
    worker.reasoning-constraints: [claude, codex]  # algorithmic, numeric and security reasoning
    worker.default-implementation: [codex, claude]  # everyday coding
    worker.systems-performance-implementation: [claude, codex]  # low-level and speed-critical code
    worker.ui-implementation: [claude, codex]  # building user interfaces
    worker.visual-graphics-visualization: [claude, codex]  # graphics, geometry and charts outside the UI
    review.pre-pr: [claude, codex, reserve]  # checking a change before it is proposed
    review.security: [claude, codex, reserve]  # looking for vulnerabilities
    review.performance-architecture: [codex, claude, reserve]  # checking structure and speed
    review.ui-visual-correctness: [codex, claude, reserve]  # checking looks, accessibility and usability
  quality-first:  # puts Codex first for advice, systems code and review
    advisory.repo-understanding: [codex, claude, reserve]  # explaining code that exists
    advisory.design-adr: [codex, claude, reserve]  # weighing and recording design decisions
    design.ui-ux-structure: [codex, claude]  # shaping an interface ahead of its code
    worker.reasoning-constraints: [claude, codex]  # algorithmic, numeric and security reasoning
    worker.default-implementation: [codex, claude]  # everyday coding
    worker.systems-performance-implementation: [codex, claude]  # low-level and speed-critical code
    worker.ui-implementation: [claude, codex]  # building user interfaces
    worker.visual-graphics-visualization: [claude, codex]  # graphics, geometry and charts outside the UI
    review.pre-pr: [codex, claude, reserve]  # checking a change before it is proposed
    review.security: [codex, claude, reserve]  # looking for vulnerabilities
    review.performance-architecture: [codex, claude, reserve]  # checking structure and speed
    review.ui-visual-correctness: [codex, claude, reserve]  # checking looks, accessibility and usability
  mine:
    review.licenses: [codex, reserve]
externalOpinionCounts:  # allowed: lane -> whole number from 1
  advisory.repo-understanding: 2  # opinions needed; default: 1
  advisory.design-adr: 2  # opinions needed; default: 1
  design.ui-ux-structure: 1  # opinions needed; default: 1
  worker.reasoning-constraints: 1  # opinions needed; default: 1
  worker.default-implementation: 1  # opinions needed; default: 1
  worker.systems-performance-implementation: 1  # opinions needed; default: 1
  worker.ui-implementation: 1  # opinions needed; default: 1
  worker.visual-graphics-visualization: 1  # opinions needed; default: 1
  review.pre-pr: 2  # opinions needed; default: 1
  review.security: 2  # opinions needed; default: 1
  review.performance-architecture: 2  # opinions needed; default: 1
  review.ui-visual-correctness: 2  # opinions needed; default: 1
  review.licenses: 2
externalCodexWorkdirMode: neutral  # allowed: neutral | project; default: neutral
externalClaudeWorkdirMode: neutral  # allowed: neutral | project; default: neutral
externalModelMode: pinned-top-pro  # allowed: runtime-default | pinned-top-pro; default: runtime-default
externalCodexProfile: gpt-5.5-xhigh  # allowed: default | gpt-5.5-xhigh | gpt-5.5-fast | <model>-<effort>; default: default
externalClaudeProfile: opus-max  # allowed: opus-max | sonnet-high | <model>-<effort>; default: opus-max
externalOverflowLanes: [worker.default-implementation]
routing:
  ROUTINE:
    adapter: local
    model: small
    effort: low
defaultReasoningEffort: high
agentReasoningEffortOverrides:
  scout: low
adapters:
  local:
    command: [my-agent, --print]
    modelArgs: [--model, "{model}"]
    effortArgs: [--effort, "{effort}"]
    readOnlyArgs: [--safe]
    writeArgs: [--edit]
team: payments
