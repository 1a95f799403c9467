# What `silt devices --test` verifies: a small scene that uses every kernel of mud.
silt: 1
time: {steps: 60}
gravity: [0.3, 0, -1]
domain: {min: [0, 0, 0], max: [8.5, 8, 8], periodic: [x]}
materials:
  mud: {density: 2, cohesion: {wet: 0.5, dry: 1}, damping_ratio: 0.1, viscosity: 0.05, adhesion: 1,
        water: {max: 1.25, drying_rate: 0.2, exposure: 0.5, exchange: 0.1},
        bonds: {modulus: 20, damping_ratio: 0.1, break_strain: 0.02, mismatch: 1}}
  dust: {density: 2}
emitters:
  - {type: points, material: mud, points: [{position: [4, 2, 1.1], radius: 1.1}]}
  - {type: box, material: mud, min: [0, 0, 0], max: [8, 4, 3], radius: [0.35, 0.5], water: [1, 1.25], temperature: 0.5}
  - {type: sphere, material: dust, center: [4, 4, 5], diameter: 2, count: 9, velocity: [3, 0, -2], airresist: [0.1, 5],
     dragexp: [1, 2], dragshape: [1, 0.2, 3], orient: [1, 2, 3, 4], targetv: [0, 1, 0]}
colliders:
  - {type: plane}
  - {type: box, min: [0, 4, 0], max: [4, 5, 2], translate: {keys: [[0, [0, 0, 0]], [1, [0, -1, 0]]]}}
fracture: {at: 0, cells: 3, bond_factor: 0.5}
erosion: {at: 0.005, interval: 0.05, least_bonds: 2}
output: {fields: [velocity, radius, water, fragment, stress]}
