views:
  - title: Fixed
    cards:
      - type: tile
        entity: light.west_bedside
