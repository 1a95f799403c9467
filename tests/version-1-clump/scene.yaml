# The scene as silt ran it, with defaults and overrides resolved.
silt: 1
seed: 0
time:
  dt: 0.000502008032128514
  steps: 20
  frame_every: 20
  speed: 1
integrator: verlet
relax_overlaps: false
gravity: [0, 0, -9.81]
pair:
  cutoff: 1.7
  sigma_scale: 0.8908987181403393
  truncation: shifted_force
drag:
  implicit: true
  ignore_mass: false
materials:
  "mud":
    density: 2650
    preset: mud
    length_scale: 0.11412438093578055
    cohesion: {wet: 31.458071933005893, dry: 741.7086172492548}
    damping_ratio: 0.4
    viscous_rate: 0.3708559725802545
    viscosity_cap: 25
    mass_follows_water: false
    modulus: 56168.99888906204
    friction: 0.6
    adhesion_stress: 2966.834468997019
    grip_modulus: 11867.337875988076
    water:
      max: 1.25
      drying_time: 0.5392929190501828
      drying_starts: 0.5701223187256611
      drying_scatter: 0.05
      exposure: 0.4
      exchange: 2.781419794351909
    bonds:
      set_below: 1.19
      reach: 1.25
      modulus: 65270.35831793442
      damping_ratio: 0.14
      break_strain: 0.05
      scatter: 0.1
      strength: 1
      mismatch: 0
      threshold: 0
      hardening: 1
emitters:
  - type: clump
    material: "mud"
    at: 0
    water: [1.2125, 1.25]
    center: [0, 0, 0]
    drops: 1
    interval: 0
    count: 30
    noise: 0.6
    mixing: 0.6
colliders:
  - type: plane
    point: [0, 0, 0]
    normal: [0, 0, 1]
forces: []
links: []
pieces: []
joints: []
constraints: []
rain: []
output:
  fields: [id, position, velocity, radius, mass, species, water, grain_radius, birth_water, phase, fragment]
  bonds: [pairs]
  precision: single
