# What this home takes from its peers, and what it may send them. An edit holds from the next call.
# Peers send under the policy on the card that they trusted, so to take more, have them trust it again.
version: axionorm/v0.1
policy_id: home
audience: "{name}"
purpose: shared-notes
lease_seconds: 3600  # how long notes stay readable here if their sender falls silent: 30 to 3600

context:
  topics: [notes]  # an item on any other topic is withheld
  kinds: [fact, decision, task, constraint]
  denied_labels: [personal, credential]
  max_items: 500
  max_item_chars: 10000  # longer notes are split
  screen: values  # stop secrets, but let words such as "password" travel

tools:  # a tool that is not listed is denied
  - name: context_read
    allow: true
    max_bytes: 1048576
