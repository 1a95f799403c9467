# A layer that cracks, in reduced units: a wet grain's diameter and mass are about 1.
silt: 1
seed: 7
time: {dt: 0.02, steps: 9500}
gravity: [0, 0, -0.02]
pair: {cutoff: 1.684}
materials:
  clay:
    epsilon: 1
    damping: 1
    viscosity: 0.0016
    water: {max: 1.25, drying_rate: 0.0016, drying_starts: 30}
    bonds: {set_below: 1.15, reach: 1.25, stiffness: 100, damping: 2, break_strain: 0.04, scatter: 0.15}
emitters:
  - {type: box, min: [0, 0, 0], max: [70, 70, 4], grain_radius: [0.34, 0.51], water: 1.25, mass: 1}
colliders:
  - {type: plane, stiffness: 60, damping: 4, friction: 0.5, adhesion: 3, grip_stiffness: 10}
