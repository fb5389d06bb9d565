misbehave:
  fields:
    entity_id:
      required: true
    available: {}
    obeys: {}
    delay: {}
    fails: {}
calls:
backdate:
patch_wyze:
offer:
complain:
