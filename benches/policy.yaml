version: axionorm/v0.1
policy_id: bench
audience: build-agent
purpose: release-work
lease_seconds: 3600

context:
  topics: [architecture, release, testing]
  kinds: [fact, decision, task, constraint]
  required_labels: [technical]
  denied_labels: [personal, credential]
  max_items: 500
  max_item_chars: 10000

tools:
  - name: context_read
    allow: true
