# A bob on a spring bounces twice as fast as it would swing, so the bounce turns into a swing and
# back again. A second one hangs from a quadratic spring. SI units.
silt: 1
time: {duration: 12, fps: 24}
gravity: [0, 0, -9.81]
emitters:
  - {type: points, radius: 0.06, mass: 1, points: [{position: [0.03, 0, -1.25]}, {position: [0.03, 0.8, -1.25]}]}
links:
  # It hangs 1 m long, and k / m = 4 g / 1 m.
  - {type: spring, particles: 0, point: [0, 0, 0], stiffness: 39.24, rest: 0.75}
  - {type: spring, particles: 1, point: [0, 0.8, 0], law: quadratic, stiffness: 157, rest: 0.75}
