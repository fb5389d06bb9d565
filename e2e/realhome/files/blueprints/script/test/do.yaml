blueprint:
  name: Do
  domain: script
  input:
    steps:
      selector:
        action:
sequence: !input steps
