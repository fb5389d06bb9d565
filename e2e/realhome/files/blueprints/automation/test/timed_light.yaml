blueprint:
  name: Timed light
  domain: automation
  input:
    sensor:
    lights:
    level:
      default: 60
    also:
      default: []
mode: restart
variables:
  lights: !input lights
  level: !input level
triggers:
  - trigger: state
    entity_id: !input sensor
    to: "on"
actions:
  - action: light.turn_on
    target: "{{ lights }}"
    data: { brightness_pct: "{{ level }}" }
  - choose: []
    default: !input also
  - wait_for_trigger: { trigger: state, entity_id: !input sensor, to: "off" }
  - action: homeassistant.turn_off
    target: !input lights
