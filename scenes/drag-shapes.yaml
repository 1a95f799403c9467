# Leaves glide down, each along its own tilt, past a ribbon that streams in a gusty wind. SI units.
silt: 1
seed: 2
time: {duration: 3, fps: 24}
gravity: [0, 0, -9.81]
drag: {ignore_mass: true}
emitters:
  # A leaf hardly resists the air along its own x and y, and strongly along its z.
  - &leaves {type: box, group: [leaves, left], min: [-1.2, -0.7, 1.9], max: [0.4, 0.7, 2], rate: 40, radius: 0.05,
             mass: 0.002, airresist: 1, dragshape: [0.6, 0.6, 25], orient: [0.3, 0.1, 0, 1]}
  - {<<: *leaves, group: [leaves, right], orient: [-0.1, -0.35, 0, 1]}
  # The ribbon's drag takes its shape from its springs.
  - {type: sheet, group: ribbon, from: [-1, 0, 1], to: [-1, 0, 1.2], count: 5, across: [1.9, 0, 0], rows: 39,
     mass: 0.001, dragnormal: 12, dragtangent: 0.8, pin: [first], spring: {stiffness: 60, damping: 0.02}}
forces:
  - {type: wind, group: ribbon, velocity: [6, 0, 0], turbulence: 2, size: 1.2, frequency: 2}
  - {type: wind, group: leaves, velocity: [0.6, 0, 0], turbulence: 0.6, airresist: 0.5}
  - {type: spin, group: left, speed: 3, region: &air {type: plane, point: [0, 0, 0.1], outside: true}}
  - {type: spin, group: right, speed: -2, region: *air}
colliders:
  - {type: plane, friction: 1}
