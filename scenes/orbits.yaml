# A cloud is wound into a spiral by an orbit field, which speeds up the inner part first. Two comets
# fall round the middle on Kepler's ellipses.
silt: 1
time: {duration: 6, fps: 24}
emitters:
  - {type: points, points: [{position: [0, 0, 0], radius: 0.22}]}
  - {type: box, group: cloud, min: [0.7, -0.12, -0.04], max: [3, 0.12, 0.04], count: 2500, radius: 0.011}
  - {type: box, group: cloud, min: [-3, -0.12, -0.04], max: [-0.7, 0.12, 0.04], count: 2500, radius: 0.011}
  # Each is a stream, which lays its own path out behind it.
  - type: points
    group: comets
    rate: 120
    radius: 0.025
    life: 4.5
    points: [{position: [0, 2.4, 0.9], velocity: [0.9, 0, 0]}, {position: [-1.6, -1, 1.2], velocity: [0.6, -0.9, 0]}]
forces:
  - {type: orbit, group: cloud, mass: 0.6, max_force: 0.8, max_speed: 2.5, ignore_mass: true}
  - {type: attractor, group: comets, position: [0, 0, 0], mass: 6, ignore_mass: true}
