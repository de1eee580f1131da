parameters:
  relax: 0.5..2.0
  tile: [1, 2, 4, 8]
  layout: [row, "007"]
objective: {minimize: time}
command:
  run: |
    test {{tile}}{{layout}} != 8row || exit 3
    sh {{space_dir}}/bench {{relax}} {{tile}}
  metrics:
    time: 'time=([0-9.]+)'
    bytes: 'bytes=([0-9]+)'
  inputs: [bench]
  deterministic: true
