# The scene as its author wrote it, with the step, the modulus and two grain radii left to silt.
silt: 1
time: {steps: 60}
gravity: [0, 0, -9.81]
domain: {min: [0, -9, -9], max: [8, 9, 9], periodic: [x]}
pieces:
  - {name: big, type: box, size: [0.7, 0.7, 0.7], position: [4, 4, 0.3499], velocity: [1, 0, 0]}
  - {name: small, type: box, size: [0.2, 0.2, 0.2], position: [2, 4, 1], spin: [1, 2, 3]}
  - {name: p, type: box, size: [1, 1, 1], grain_radius: 0.25, mass: 1,
     copies: [{position: [0.5, 0, 3]}, {position: [1.5, 0, 3]}, {position: [7.5, 0, 3], velocity: [0, 1, 0]},
              {position: [0.5, -4, 3]}, {position: [4, -4, 3]}]}
constraints:
  - {type: glue, connect: {pieces: p}}
  - {type: hard, from: {piece: p/3}, to: {position: [6.5, -4, 3]}}
  - {type: hard, from: {piece: p/4}, to: {position: [4, -4, 4]}, rest: 1, break_force: 20}
colliders:
  - {type: plane}
