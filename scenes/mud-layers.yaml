# A bed of mud dries and cracks. Fresh clumps land on it, run into its cracks, and dry in turn. SI units.
silt: 1
seed: 3
time:
  duration: 1.4
  fps: 24
  speed: {keys: [[0.45, 0.4], [0.55, 0.15], [0.85, 0.15], [0.95, 0.4]]}   # slower for the splashes
gravity: [0, 0, -9.81]
materials:
  bed: {preset: mud, length_scale: 0.06, adhesion_stress: 900, water: {drying_starts: 0.05, drying_time: 0.35}}
  fresh: {preset: mud, length_scale: 0.06, water: {drying_starts: 0.95, drying_time: 0.35}}
emitters:
  - {type: cylinder, material: bed, center: [0, 0, 0.008], diameter: 0.3, height: 0.016,
     grain_radius: [0.0014, 0.002]}
  - {type: clump, material: fresh, at: 0.55, drops: 3, interval: 0.08, diameter: [0.055, 0.07],
     grain_radius: [0.0014, 0.002], drop_height: 0.08, spread: 0.09}
colliders:
  - {type: plane}
