http:
  server_host: 127.0.0.1
  server_port: PORT

# In a container, the default is a folder outside the home.
homeassistant:
  media_dirs:
    local: DIR/media

config:
demo:
energy:
history:
logbook:
mobile_app:
testhome:
recorder:
  commit_interval: 0

automation: !include automations.yaml
script: !include scripts.yaml
scene: !include scenes.yaml
# Scenes outside scenes.yaml work, but Core's API cannot read them.
scene fixed:
  - name: Fixed Lights
    entities:
      light.hall_lamp: "on"
  - name: Fixed Door
    entities:
      lock.side_door: unlocked

lovelace:
  dashboards:
    fixed-board:
      mode: yaml
      title: Fixed Board
      filename: fixed_board.yaml

group:
  doors:
    entities: [lock.side_door]

light:
  - platform: group
    name: Kitchen Group
    unique_id: kitchen_group
    entities: [light.kitchen_spots, light.kitchen_strip]
switch:
  - platform: group
    name: Relay Group
    entities: [switch.gate_relay]
cover:
  - platform: group
    name: All Covers
    entities: [cover.carport, cover.salon_blind]

lock:
  - platform: group
    name: Lock Group
    entities: [lock.side_door]
alarm_control_panel:
  - platform: manual
    name: House
    code_arm_required: false
    arming_time: 0

# Core's API does not give these steps.
template:
  - switch:
      - name: Porch Magic
        unique_id: porch_magic
        turn_on:
          - action: lock.unlock
            target: { entity_id: lock.side_door }
        turn_off: []
rest_command:
  knock:
    url: http://127.0.0.1:PORT/api/webhook/planted-secret-webhook
    method: post

schedule:
  quiet_hours:
    name: Quiet Hours
    sunday: [{ from: "22:00:00", to: "24:00:00", data: { level: 2 } }]
counter:
  coffees:
timer:
  tea:
    duration: "00:03:00"
input_boolean:
  guests:
  motion:
  visitor:
input_button:
  doorbell:
input_datetime:
  wake_up:
    has_time: true
    has_date: false
input_number:
  target_humidity:
    min: 30
    max: 60
    initial: 45
    unit_of_measurement: "%"
input_select:
  house_mode:
    options: [Home, Away, "1"]
input_text:
  note:
    max: 20
  safe_code:
    mode: password
    initial: planted-secret
