# For `silt devices --test`: a ball breaks a glued row on the floor, beside a hinged, sprung door.
silt: 1
time: {dt: 0.0015, steps: 90}
gravity: [0, 0, -10]
materials:
  rock: {density: 10, stiffness: 400}
pieces:
  - {name: row, type: box, size: [1, 1, 1], grain_radius: 0.25, position: [0, 0, 0.45], grid: [3, 1, 1],
     spacing: [1.05, 0, 0]}
  - {name: ball, type: sphere, diameter: 1, grain_radius: 0.5, active_at: 0.01,
     position: {keys: [[0, [0.1, 0.1, 1.46]], [1, [0.1, 0.1, -0.5]]]}}
  - {name: door, type: box, size: [1, 1, 1], grain_radius: 0.25, position: [0, 2, 2]}
constraints:
  - {type: glue, strength: 0.3, next: soft, connect: {pieces: row}}
  - {type: spring, name: soft, holds: all, stiffness: 20, angular_stiffness: 5}
  - {type: hard, each: [{from: {piece: door, offset: [0.1, 0, 0]}},
      {from: {piece: door}, holds: rotation, condof: 2, condir: [0, 1, 0]}]}
colliders:
  - {type: plane}
