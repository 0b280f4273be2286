# Sender and receiver must hold the same policy: compare `parabiont policy digest`.
version: axionorm/v0.1
policy_id: starter
audience: "{audience}"
purpose: "{purpose}"
lease_seconds: 600  # how long a capsule stays readable: 30 to 3600

context:
  topics: [notes, architecture, release, testing]  # an item on any other topic is withheld
  kinds: [fact, decision, task, constraint]
  denied_labels: [personal, credential]  # an item needs the label technical, and none of these
  max_items: 500
  max_item_chars: 2000  # longer notes are split
  # The next line lets words such as "password" travel; secrets are masked either way.
  # The Python reference cannot load a policy that has it.
  # screen: values

tools:  # a tool that is not listed is denied
  - name: context_read
    allow: true
    max_bytes: 1048576
