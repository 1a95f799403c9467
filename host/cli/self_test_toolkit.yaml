# What `silt devices --test` verifies of the toolkit: a stream of mud, every field, and each link.
silt: 1
time: {dt: 0.008, steps: 60}
gravity: [0.3, 0, -1]
domain: {min: [0, -9, -1], max: [8.5, 9, 6.2], periodic: [x], boundary: kill}
materials:
  mud: {density: 2, cohesion: {wet: 0.5, dry: 1}, damping_ratio: 0.1, viscosity: 0.05, stiffness: 200,
        water: {max: 1.25, drying_rate: 0.2, exposure: 0.5, exchange: 0.1}, bonds: {modulus: 20}}
  dust: {density: 2, stiffness: 20}
emitters:
  - {type: sheet, material: dust, group: cloth, from: [1, 5, 3], to: [2, 5, 3], count: 3, across: [0, 1, 0.3], rows: 3,
     dragnormal: 3, dragtangent: 0.2, spring: {stiffness: 20, damping: 0.1}, pin: [first],
     translate: {keys: [[0, [0, 0, 0]], [1, [1, 0, 0]]]}}
  - {type: pendulums, material: dust, from: [5, 5, 4], count: 1, length: 1, angle: 70, damping: 0.2, radius: 0.25}
  - {type: lattice, material: mud, cells: [3, 2, 1], origin: [2, 0, 0.5], radius: 0.5, water: [1, 1.15], life: [0.1, 1], dragnormal: 2}
  - {type: box, material: mud, min: [0, -1.5, 1.51], max: [8.5, 1.5, 1.52], rate: 30, duration: 1, radius: [0.4, 0.5], water: 1.16, velocity: [0, 0, -3]}
  - {type: sphere, material: dust, group: swarm, center: [4, -5, 5.5], diameter: 1, rate: 150, duration: 1, radius: 0.25, life: [0.1, 0.5],
     velocity_spread: 4, speedmin: 1, speedmax: 3, velocity_damping: 0.5, dragshape: [1, 0.2, 3]}
colliders:
  - {type: plane}
  - {type: capsule, from: [6, -1, 0.5], to: [6, 1, 0.5], diameter: 1.5}
forces:
  - {type: wind, velocity: [1, 0, 0], airresist: 0.05, turbulence: 1, size: 3, frequency: 1, octaves: 1}
  - {type: attractor, sources: cloth, group: swarm, gravitation: 30, max_force: 1}
  - {type: curl_noise, amplitude: 0.1, size: 3, octaves: 1, region: {type: plane, normal: [0, 1, 0]}}
  - {type: container, group: swarm, shape: {type: sphere, center: [4, -5, 5], diameter: 1}, stiffness: 1}
  - {type: orbit, group: swarm, center: [4, -4, 5], speed: 0.5, gravitation: 2}
  - {type: spin, group: cloth, axis: [1, 1, 0]}
  - {type: align, group: swarm}
links:
  - {type: spring, particles: [8, 10], stiffness: 1, law: quadratic}
