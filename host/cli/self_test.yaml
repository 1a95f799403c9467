# What `silt devices --test` verifies: a small scene that uses every kernel.
silt: 1
time: {steps: 60}
gravity: [0.3, 0, -1]
domain: {min: [0, 0, 0], max: [8, 8, 8], periodic: [x]}
materials:
  mud: {density: 2, cohesion: {wet: 0.5, dry: 1}, damping_ratio: 0.1, viscosity: 0.05, water: {max: 1.25}}
  dust: {density: 2}
emitters:
  - {type: points, material: mud, points: [{position: [4, 2, 1.1], radius: 1.1}]}
  - {type: box, material: mud, min: [0, 0, 0], max: [8, 4, 3], radius: [0.35, 0.5], water: [1, 1.25], temperature: 0.5}
  - {type: sphere, material: dust, center: [4, 4, 5], diameter: 2, count: 9, velocity: [3, 0, -2], airresist: [0.1, 5],
     dragexp: [1, 2], dragshape: [1, 0.2, 3], orient: [1, 2, 3, 4], targetv: [0, 1, 0]}
colliders:
  - {type: plane}
