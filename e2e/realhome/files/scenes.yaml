- id: reading
  name: Reading
  entities:
    light.office_desk:
      state: "on"
      brightness: 77
- id: good_night
  name: Good Night
  entities:
    light.office_desk: "off"
    lock.side_door: locked
    cover.carport:
      state: closed
      current_position: 0
- id: welcome
  name: Welcome
  entities:
    light.office_desk: "on"
    lock.side_door: unlocked
- id: ajar
  name: Ajar
  entities:
    cover.carport:
      state: closed
      current_position: 40
- id: doors_open
  name: Doors Open
  entities:
    group.doors: unlocked
- id: relay_on
  name: Relay On
  entities:
    switch.gate_relay: true
- id: stand_down
  name: Stand Down
  entities:
    alarm_control_panel.house: disarmed
