# A layer of about 200,000 wet grains, eight deep, on a slope steep enough for it to flow.
silt: 1
seed: 7
time: {dt: 0.02, steps: 500}
gravity: [0.02, 0, -0.02]
domain: {min: [0, 0, 0], max: [160, 160, 9.2], periodic: [x, y]}
pair: {cutoff: 1.684}
materials:
  clay: {epsilon: 1, damping: 1, viscosity: 0.0016, water: {max: 1.25}}
emitters:
  - {type: box, min: [0, 0, 0], max: [160, 160, 9.2], grain_radius: [0.34, 0.51], water: 1.25, mass: 1}
colliders:
  - {type: plane, stiffness: 60, damping: 4, friction: 0.5}
