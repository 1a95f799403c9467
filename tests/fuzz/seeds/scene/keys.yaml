silt: 1
seed: 3
time: {duration: 1e-3, fps: 24, speed: {keys: [[0, 1], [1, 0.5]], interpolation: smooth, loop: yes}}
domain: {min: [0, 0, 0], max: [9, 9, 9], periodic: [x, y], boundary: wall}
materials:
  "wet mud": {preset: mud, cohesion: {wet: 1, dry: 2}, water: {max: 1.2}, bonds: {reach: 1.2}}
emitters:
  - {type: clump, drops: 2, diameter: [0.1, 0.2], pscale: 0.01}
  - {type: file, path: a b.csv, up: y}
  - {type: points, points: [{P: [0, 0, 1], orient: [0, 0, 0, 1]}]}
colliders:
  - {type: box, min: [0, 0, 0], max: [1, 1, 1], rotate: [0, 0, 45]}
fracture: {at: 1, sites: [[0, 0, 0], [1, 1, 1]]}
output: {fields: [v, water], bonds: [strain]}
