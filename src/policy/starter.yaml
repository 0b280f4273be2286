# Sender and receiver must hold the same policy: compare `parabiont policy digest`.
version: axionorm/v0.1
policy_id: starter
audience: "{audience}"
purpose: "{purpose}"
lease_seconds: 600  # how long a capsule stays readable: 30 to 3600

context:
  topics: [architecture, release, testing]  # an item on any other topic is withheld
  kinds: [fact, decision, task, constraint]
  required_labels: [technical]  # an item needs every one of these
  denied_labels: [personal, credential]  # and none of these
  max_items: 100
  max_item_chars: 2000

tools:  # a tool that is not listed is denied
  - name: context_read
    allow: true
    max_bytes: 65536
