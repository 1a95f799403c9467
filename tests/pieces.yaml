# A little of all that pieces do, within 40 steps.
silt: 1
time: {dt: 0.005, steps: 40}
gravity: [0, 0, -1]
materials:
  rock: {density: 10, stiffness: 400}
  clay: {epsilon: 0.01, damping: 0.1, water: {}, bonds: {stiffness: 100, break_strain: 1}}
  dust: {}
emitters:
  - {type: points, material: clay, points: [{position: [0, 3, 2], radius: 0.5, mass: 1}]}
  - {type: lattice, material: clay, cells: [2, 2, 1], radius: 0.5, mass: 1, origin: [3, 4, 0.49],
     velocity: [1, 0, 0]}
  - {type: points, material: clay, at: 0.125, points: [{position: [3, 4, 1.6], radius: 0.5, mass: 1}]}
  - {type: points, material: dust, radius: 0.1, mass: 0.1, velocity: [0, 0, -1],
     points: [{position: [2.8, 0.1, 1.095]}, {position: [1.1, 0.1, 2.08]}]}
  - {type: points, material: dust, rate: 20, radius: 0.1, mass: 0.1, velocity: [0, 0, -2],
     points: [{position: [3, 0, 0.5]}, {position: [4, 4, 1.25]}]}
pieces:
  - {name: beam, type: box, material: rock, size: [1, 1, 1], grain_radius: 0.25, position: [0, 0, 0.499],
     grid: [4, 1, 1], spacing: [1, 0, 0]}
  - {name: ball, type: sphere, material: rock, diameter: 1, grain_radius: 0.5, active_at: 0.01,
     position: {keys: [[0, [1.1, 0.1, 1.5]], [1, [1.1, 0.1, -0.5]]]}, scale: {keys: [[0, 1], [1, 1.2]]}}
  - {name: bob, type: box, material: rock, size: [1, 1, 1], grain_radius: 0.25, position: [0, 4.1, 2]}
  - {name: rubble, type: fragments, material: rock, at: 0.075}
joints:
  - {name: arm, position: [0, 4, 4], rotate: {keys: [[0, [0, 0, 0]], [1, [0, 30, 0]]]}}
constraints:
  - {type: glue, strength: 0.02, propagation_rounds: 2, next: soft, connect: {pieces: beam}}
  - {type: spring, name: soft, holds: all, stiffness: 20, angular_stiffness: 5}
  - {type: hard, each: [{from: {piece: bob}, to: {joint: arm}}, {from: {piece: bob}, to: {particle: 0}},
      {from: {piece: bob}, holds: rotation, condof: 2, condir: [0, 1, 0]}]}
colliders:
  - {type: plane}
