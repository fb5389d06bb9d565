good_night:
  sequence:
    - { action: light.turn_off, target: { entity_id: all } }
    - { action: lock.lock, target: { entity_id: [lock.side_door, lock.gate_relay] } }
    - { action: cover.close_cover, target: { entity_id: cover.all_covers } }
    - { action: alarm_control_panel.alarm_arm_night, target: { entity_id: alarm_control_panel.house } }
good_morning:
  sequence:
    - { action: cover.open_cover, target: { floor_id: ground_floor, exclude: { entity_id: cover.carport } } }
    - { action: climate.set_hvac_mode, target: { entity_id: climate.salon_spare }, data: { hvac_mode: heat } }
reading:
  sequence: [{ scene: scene.reading }, { action: scene.turn_on, target: { entity_id: scene.good_night } }]
dim_room:
  fields:
    room: { required: true, selector: { area: } }
    level: { selector: { number: { min: 1, max: 100 } } }
  sequence: { action: light.turn_on, target: { area_id: "{{ room }}" }, data: { brightness_pct: "{{ level | default(30) }}" } }
lights_that_are_on:
  sequence:
    - action: light.turn_on
      target: { entity_id: "{{ states.light | selectattr('state', 'eq', 'on') | map(attribute='entity_id') | list }}" }
      data: "{{ {'brightness': 99} }}"
flip:
  sequence: { action: "{{ 'switch.turn_off' if is_state(plug, 'on') else 'switch.turn_on' }}", target: { entity_id: "{{ plug }}" } }
each_plug:
  sequence:
    - repeat:
        for_each: [switch.p1, switch.hub_outlet]
        sequence: { action: homeassistant.turn_on, target: { entity_id: "{{ repeat.item }}" } }
boost_heating:
  variables: { thermostats: [climate.salon_spare], boost: 2 }
  sequence:
    - action: climate.set_temperature
      target: { entity_id: "{{ thermostats }}" }
      data: { temperature: "{{ 20 + boost }}" }
tell:
  sequence: { action: "notify.mobile_app_{{ who | slugify }}", data: { message: "{{ message }}" } }
branch:
  sequence:
    - action: >
        {% if is_state('input_boolean.guests', 'on') %} fan.turn_on
        {% else %} fan.turn_off {% endif %}
      entity_id: fan.living_room_fan
passes_on:
  sequence: { action: script.flip, data: { plug: "{{ plug }}" } }
device_lamp:
  sequence: { device_id: HUB_DEVICE, domain: switch, type: toggle, entity_id: HUB_ENTRY }
from_blueprint:
  use_blueprint: { path: test/do.yaml, input: { steps: [{ action: vacuum.return_to_base, target: { entity_id: vacuum.demo_vacuum_0_ground_floor } }] } }
runs_a_rule:
  sequence: { action: automation.trigger, target: { entity_id: automation.tea_ready } }
report:
  sequence:
    - variables: { answer: { door: "{{ states('lock.side_door') }}", cups: 1.50, api_key: planted-secret } }
    - { stop: Done, response_variable: answer }
tells_state:
  sequence:
    - variables: { answer: { state: "{{ states('input_text.' ~ name) }}" } }
    - { if: "{{ number | default(false) }}", then: { variables: { sum: "{{ answer.state | float }}" } } }
    - { stop: Done, response_variable: answer }
slow:
  sequence: { wait_template: "{{ is_state('input_boolean.visitor', 'on') }}" }
fails:
  sequence: { action: light.turn_on, target: { entity_id: light.hall_lamp }, data: { brightness: "{{ level }}" } }
