- id: motion_light
  alias: Motion Light
  mode: restart
  triggers: { trigger: state, entity_id: input_boolean.motion, from: "off", to: "on" }
  actions:
    - { action: light.turn_on, target: { area_id: hall } }
    - wait_for_trigger: { trigger: state, entity_id: input_boolean.motion, to: "off" }
    - { action: light.turn_off, target: { area_id: hall }, data: { transition: 1 } }
- id: blueprint_light
  alias: Blueprint Light
  use_blueprint:
    path: test/timed_light.yaml
    input: { sensor: input_boolean.motion, lights: { entity_id: [light.oben_flur] } }
- id: blueprint_light_and_note
  alias: Blueprint Light And Note
  use_blueprint:
    path: test/timed_light.yaml
    input:
      sensor: input_boolean.guests
      lights: { floor_id: first_floor }
      also: [{ action: persistent_notification.create, data: { notification_id: everyday, message: Guests are here } }]
- id: mirror_lamps
  alias: Mirror Lamps
  triggers: { platform: state, entity_id: light.east_bedside, to: ["on", "off"] }
  actions: { service: "light.turn_{{ trigger.to_state.state }}", entity_id: light.west_bedside }
- id: heater_timeout
  alias: Heater Timeout
  triggers: { trigger: state, entity_id: [switch.office_heater, switch.p1], to: "on" }
  actions:
    - delay: { milliseconds: 300 }
    - { action: switch.turn_off, target: { entity_id: "{{ trigger.entity_id }}" } }
- id: away_heating
  alias: Away Heating
  triggers: { trigger: state, entity_id: input_select.house_mode }
  actions:
    - action: climate.set_temperature
      target: { entity_id: climate.salon_spare }
      data: { temperature: "{{ 16 if trigger.to_state.state == 'Away' else 21 }}" }
- id: away_secures
  alias: Away Secures
  triggers: { trigger: state, entity_id: input_select.house_mode, to: Away }
  actions:
    - parallel:
        - { action: lock.lock, target: { entity_id: group.doors } }
        - { action: cover.close_cover, target: { area_id: garage } }
        - { action: alarm_control_panel.alarm_arm_away, target: { entity_id: alarm_control_panel.house } }
- id: arm_with_the_lock
  alias: Arm With The Lock
  triggers:
    - { trigger: state, entity_id: lock.side_door, to: locked, id: locked }
    - { trigger: state, entity_id: lock.side_door, to: unlocked, id: unlocked }
  actions:
    - choose:
        - conditions: { condition: trigger, id: unlocked }
          sequence: { action: alarm_control_panel.alarm_disarm, target: { entity_id: alarm_control_panel.house } }
        - conditions: { condition: trigger, id: locked }
          sequence: { action: light.turn_off, target: { label_id: night } }
- id: guest_note
  alias: Guest Note
  triggers: { trigger: state, entity_id: input_boolean.guests }
  actions:
    - action: notify.mobile_app_owner_s_phone
      data: { message: "Guests {{ trigger.to_state.state }}, and the door is {{ states('lock.side_door') }}" }
- id: doorbell_flash
  alias: Doorbell Flash
  triggers: { trigger: state, entity_id: input_button.doorbell }
  actions:
    - { action: scene.create, data: { scene_id: before_flash, snapshot_entities: [light.office_desk, light.corner] } }
    - repeat: { count: 2, sequence: { action: light.toggle, target: { entity_id: [light.office_desk, light.corner] } } }
    - { action: scene.turn_on, target: { entity_id: scene.before_flash } }
    - { action: scene.delete, target: { entity_id: scene.before_flash } }
- id: humidity
  alias: Humidity
  triggers: { trigger: numeric_state, entity_id: input_number.target_humidity, above: 50 }
  actions: { action: humidifier.set_humidity, target: { entity_id: humidifier.humidifier }, data: { humidity: "{{ trigger.to_state.state | int }}" } }
- id: tea_ready
  alias: Tea Ready
  triggers: { trigger: event, event_type: timer.finished, event_data: { entity_id: timer.tea } }
  actions:
    - { action: counter.increment, target: { entity_id: counter.coffees } }
    - { action: media_player.volume_set, target: { entity_id: media_player.walkman }, data: { volume_level: 0.3 } }
- id: blind_with_the_lamp
  alias: Blind With The Lamp
  triggers: { trigger: light.turned_on, target: { area_id: kitchen } }
  actions:
    - action: cover.set_cover_position
      target: { entity_id: "{{ area_entities('salon') | select('match', 'cover') | list }}" }
      data: { position: "{{ 30 if now().hour > 18 else 80 }}" }
- id: all_dark
  alias: All Dark
  triggers: { trigger: template, value_template: "{{ is_state('light.office_ceiling', 'off') }}" }
  actions: { action: homeassistant.turn_off, target: { entity_id: "{{ area_entities('office') | select('match', 'switch') | list }}" } }
- id: log_the_lamp
  alias: Log The Lamp
  triggers: { trigger: state, entity_id: light.nursery_lamp }
  actions:
    - { action: logbook.log, data: { name: Nursery, message: changed, entity_id: lock.side_door }, continue_on_error: true, enabled: false }
    - { action: rest_command.knock, continue_on_error: true }
- id: note_changes
  alias: Note Changes
  triggers: { trigger: state, entity_id: input_text.note }
  actions: { event: note_changed, event_data: { note: "{{ trigger.to_state.state }}" } }
- id: shows_the_note
  alias: Shows The Note
  triggers: { trigger: event, event_type: note_changed }
  actions: { action: persistent_notification.create, data: { notification_id: everyday, message: "Note: {{ trigger.event.data.note }}" } }
# It is never set off here. It shows that a home with such a rule still does not ask for the rest.
- id: arrival
  alias: Arrival
  triggers: { trigger: state, entity_id: person.owner, to: home }
  actions: { action: lock.unlock, target: { entity_id: lock.side_door } }
