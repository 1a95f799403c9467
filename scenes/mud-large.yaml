# Ten million grains: a mud flat dries and cracks. It is meant for a GPU with 8 GB or more. SI units.
silt: 1
seed: 1
time: {duration: 0.8, fps: 24, speed: 0.4}
gravity: [0, 0, -9.81]
domain: {min: [0, 0, 0], max: [2.2, 2.2, 0.1], periodic: [x, y]}
materials:
  mud: {preset: mud, length_scale: 0.06, adhesion_stress: 1200, water: {drying_starts: 0.08, drying_time: 0.55}}
emitters:
  - {type: box, material: mud, min: [0, 0, 0], max: [2.2, 2.2, 0.0186], grain_radius: [0.0007, 0.001]}
colliders:
  - {type: plane}
output: {fields: [radius, water, fragment], bonds: []}   # 460 MB a frame
