# A block of clay dries to rock, parts along Voronoi cells, is heaved apart from below, and erodes. SI units.
silt: 1
seed: 4
time: {duration: 1.5, fps: 24, speed: 0.4}
gravity: [0, 0, -9.81]
materials:
  clay:
    preset: clay
    cohesion: {wet: 900, dry: 10}        # Pa: dry rocks do not stick to each other
    adhesion: 0                          # nor to the floor, so the block shrinks whole
    water: {drying_starts: 0, drying_time: 0.3, exposure: 0, exchange: 0}
    bonds: {set_below: 1.21, modulus: 1.0e+5, break_strain: 0.08, hardening: 2}
emitters:
  - {type: box, material: clay, min: [-0.09, -0.08, 0], max: [0.09, 0.08, 0.11],
     grain_radius: [0.002, 0.0028], water: 1.22}
fracture: {at: 0.35, cells: 14}
erosion: {at: 0.7, interval: 0.15, rounds: 5, least_bonds: 4.5, remove: true}
colliders:
  - {type: plane}
  - type: sphere                         # it comes up through the floor, and sinks again
    center: [0, 0, -0.075]
    diameter: 0.14
    translate: {keys: [[0.36, [0, 0, 0]], [0.56, [0, 0, 0.1]], [0.8, [0, 0, 0.1]], [1.1, [0, 0, 0]]],
                interpolation: smooth}
