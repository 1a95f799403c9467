# Mud dries and cracks, its plates become rigid pieces, and they slide off a tilting tray. SI units.
silt: 1
seed: 4
time: {duration: 1, fps: 24, speed: 0.5}
gravity: [0, 0, -9.81]
materials:
  clay:
    preset: clay
    cohesion: {wet: 600, dry: 10}        # Pa: dry plates do not stick to each other
    adhesion: 0                          # nor to the tray
    water: {drying_starts: 0, drying_time: 0.25, exposure: 0, exchange: 0}
    bonds: {set_below: 1.21, modulus: 5.0e+4, break_strain: 0.08}
  rock: {friction: 0.45}
emitters:
  - {type: box, material: clay, min: [-0.12, -0.09, 0.1], max: [0.12, 0.09, 0.125],
     grain_radius: [0.0022, 0.0028], water: 1.22}
fracture: {at: 0.08, cells: 22}
pieces:
  - {name: rubble, type: fragments, material: rock, at: 0.3}
colliders:
  - {type: plane}
  - type: box
    min: [-0.13, -0.1, 0.09]
    max: [0.13, 0.1, 0.1]
    rotate: {keys: [[0.3, [0, 0, 0]], [0.65, [0, 36, 0]]], interpolation: smooth}
