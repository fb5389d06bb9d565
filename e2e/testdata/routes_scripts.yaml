plain:
  sequence: &unlock { action: lock.unlock, target: { entity_id: lock.side_door } }
nested:
  sequence:
    - choose:
        - conditions: "{{ false }}"
          sequence: []
      default:
        - if: "{{ false }}"
          then: []
          else:
            - repeat:
                count: 1
                sequence:
                  - parallel:
                      - sequence:
                          - { enabled: "{{ true }}", <<: *unlock }
calls_script:
  sequence: { action: script.plain }
by_variables:
  sequence: { action: "{{ what }}", target: { entity_id: "{{ whom }}" } }
templated_action:
  sequence: { service_template: "{{ 'kcolnu.kcol' | reverse }}", entity_id: lock.side_door }
templated_target:
  sequence: { action: lock.unlock, target: "{{ {'entity_id': 'lock.side' ~ '_door'} }}" }
templated_data:
  sequence: { action: lock.unlock, data_template: "{{ dict(entity_id='lock.side_door') }}" }
target_in_data:
  sequence: { service: lock.unlock, data: { entity_id: "LOCK.Side_Door" } }
step_overrides_target:
  sequence: { action: lock.unlock, target: { entity_id: none }, entity_id: lock.side_door }
by_area:
  sequence: { action: lock.unlock, target: { area_id: hall } }
by_floor:
  sequence: { action: cover.open_cover, target: { floor_id: ground_floor } }
by_label:
  sequence: { action: lock.unlock, data: { label_id: night } }
by_device:
  sequence: { action: lock.unlock, target: { device_id: DOOR_DEVICE } }
by_registry_id:
  sequence: { action: lock.unlock, target: { entity_id: DOOR_ENTRY } }
by_old_group:
  sequence: { action: lock.unlock, target: { entity_id: group.doors } }
all_covers:
  sequence: { action: cover.open_cover, target: { entity_id: all } }
device_action:
  sequence: { device_id: DOOR_DEVICE, domain: lock, type: unlock, entity_id: DOOR_ENTRY }
scene_step:
  sequence: { scene: scene.welcome }
event_step:
  sequence: { event: knock }
makes_scene:
  sequence:
    - { action: scene.create, data: { scene_id: made, entities: { lock.side_door: unlocked } } }
    - { action: scene.turn_on, target: { entity_id: scene.made } }
    - { action: scene.delete, target: { entity_id: scene.made } }
from_blueprint:
  use_blueprint: { path: test/do.yaml, input: { steps: [*unlock] } }
converses:
  sequence: { action: conversation.process, data: { text: unlock Side Door Lock } }
requests:
  sequence: { action: rest_command.knock }
disarms:
  sequence: { action: alarm_control_panel.alarm_disarm, target: { entity_id: alarm_control_panel.house } }
answers:
  sequence: { event: mobile_app_notification_action, event_data: { action: "{{ nonce }}" } }
