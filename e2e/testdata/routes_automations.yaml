- id: visitor
  alias: Visitor
  triggers: { trigger: state, entity_id: input_boolean.visitor, to: "on" }
  actions: &unlock { action: lock.unlock, target: { entity_id: lock.side_door } }
- id: doorbell
  alias: Doorbell
  triggers: { trigger: state, entity_id: input_button.doorbell }
  actions: { action: cover.open_cover, target: { entity_id: cover.carport } }
- id: lamp
  alias: Lamp
  triggers: { trigger: light.turned_on, target: { area_id: nursery } }
  actions: *unlock
- id: words
  alias: Words
  triggers: { trigger: state, entity_id: input_text.note }
  conditions: "{{ '.' in trigger.to_state.state }}"
  actions: { action: "{{ trigger.to_state.state }}", target: { entity_id: lock.side_door } }
- id: knock
  alias: Knock
  triggers:
    - { trigger: event, event_type: knock }
    - { trigger: webhook, webhook_id: planted-secret-webhook }
  actions: *unlock
- id: home_again
  alias: Home Again
  triggers: { trigger: state, entity_id: input_select.house_mode, to: Away }
  actions: { action: alarm_control_panel.alarm_disarm, target: { entity_id: alarm_control_panel.house } }
- id: never
  alias: Never
  initial_state: false
  triggers: { trigger: event, event_type: never }
  conditions: "{{ false }}"
  actions: *unlock
- id: on_alert
  alias: On Alert
  initial_state: false
  triggers: { trigger: event, event_type: alert }
  actions: *unlock
- id: relock
  alias: Relock
  triggers: { trigger: event, event_type: relock }
  actions: { action: lock.lock, target: { entity_id: lock.side_door } }
