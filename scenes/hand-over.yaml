# A keyframed rock is let go in mid-swing, flies on, and bowls over a stack. SI units.
silt: 1
time: {duration: 1.8, fps: 24}
gravity: [0, 0, -9.81]
materials:
  stone: {density: 2400}
  wood: {density: 500}
pieces:
  - name: rock                           # it swings about its origin, half a metre above it
    type: box
    material: stone
    size: [0.24, 0.18, 0.14]
    grain_radius: 0.024
    copies: [{name: rock, position: [0, 0, -0.5]}]
    position: [-1.2, 0, 0.75]
    rotate: {keys: [[0, [0, 110, 0]], [0.6, [0, -130, 0]]]}
    active_at: 0.37
  - {name: crate, type: box, material: wood, size: [0.16, 0.16, 0.16], grain_radius: 0.02,
     position: [0.2, -0.17, 0.08], grid: [1, 3, 4], spacing: [0, 0.17, 0.16]}
colliders:
  - {type: plane}
