# Rocks fall into a tray of wet mud, and sink into it. SI units.
silt: 1
seed: 5
time: {duration: 0.4, fps: 24, speed: 0.25}
gravity: [0, 0, -9.81]
materials:
  mud: {preset: mud, water: {drying_rate: 0, exposure: 0, exchange: 0}, bonds: {set_below: 1}}
  rock: {density: 2700}
emitters:
  - {type: box, material: mud, min: [-0.12, -0.09, 0], max: [0.12, 0.09, 0.045], radius: [0.0027, 0.0033]}
pieces:
  - name: rock                           # the cells of a ball make good rocks
    type: sphere
    material: rock
    diameter: 0.07
    cells: 3
    random_rotate: true
    copies: [{position: [-0.055, -0.02, 0.11], spin: [0, 14, 0]}, {position: [0.055, 0.02, 0.15], spin: [14, 0, 9]}]
colliders:
  - {type: box, tray: true, min: [-0.12, -0.09, 0], max: [0.12, 0.09, 0.055]}
