# A double pendulum, a sprung door, a slider, and a chain that hangs from a keyframed arm. SI units.
silt: 1
time: {duration: 3, fps: 24}
gravity: [0, 0, -9.81]
materials:
  wood: {density: 600}
pieces:
  - type: box
    size: [0.36, 0.06, 0.06]
    grain_radius: 0.03
    copies: [{name: upper, position: [-0.8, 0, 1.1]}, {name: lower, position: [-0.48, 0.07, 1.1]}]
  - {name: door, type: box, size: [0.4, 0.06, 0.8], grain_radius: 0.03, position: [0.2, 0.3, 0.45], spin: [0, 0, -12],
     velocity: [0, -2.4, 0]}
  - {name: slider, type: cylinder, diameter: 0.16, height: 0.1, grain_radius: 0.025, position: [-0.3, -0.3, 0.5]}
  - {name: chain, type: capsule, diameter: 0.08, height: 0.08, grain_radius: 0.025, position: [1.2, 0, 0.6],
     grid: [1, 1, 4], spacing: [0, 0, 0.17]}
joints:
  - {name: post, position: [0.9, 0, 1.2], rotate: {keys: [[0, [0, 0, 0]], [1.5, [0, 0, -90]], [3, [0, 0, 0]]],
                                                   interpolation: smooth}}
  - {name: tip, parent: post, position: [0.3, 0, 0]}
constraints:
  - type: hard                           # ball joints
    each:
      - {from: {piece: upper, offset: [-0.16, 0, 0]}}
      - {from: {piece: lower, offset: [-0.16, 0, 0]}, to: {piece: upper, position: [-0.64, 0.07, 1.1]}}
      - {from: {piece: door, offset: [-0.2, 0, 0]}}
      - {from: {piece: chain/3, position: [1.2, 0, 1.2]}, to: {joint: tip}}
      - {from: {piece: chain/2, offset: [0, 0, 0.085]}, to: {piece: chain/3, offset: [0, 0, -0.085]}}
      - {from: {piece: chain/1, offset: [0, 0, 0.085]}, to: {piece: chain/2, offset: [0, 0, -0.085]}}
      - {from: {piece: chain/0, offset: [0, 0, 0.085]}, to: {piece: chain/1, offset: [0, 0, -0.085]}}
  - type: hard                           # these make hinges of the first three
    holds: rotation
    condof: 2
    condir: [0, 1, 0]
    each:
      - {from: {piece: upper}}
      - {from: {piece: lower}, to: {piece: upper}}
      - {from: {piece: door}, condir: [0, 0, 1]}
  - {type: spring, from: {piece: door}, holds: rotation, condof: 1, condir: [0, 0, 1],
     angular_stiffness: 40, angular_damping: 0.5}
  - {type: hard, from: {piece: slider}, holds: all, condof: 2, condir: [0, 0, 1]}
  - {type: spring, from: {piece: slider}, stiffness: 80}
colliders:
  - {type: plane}
