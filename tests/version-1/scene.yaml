# The scene as silt ran it, with defaults and overrides resolved.
silt: 1
seed: 0
time:
  dt: 0.01
  steps: 100
  frame_every: 100
  speed: 1
integrator: verlet
relax_overlaps: false
gravity: [0, 0, -1]
pair:
  cutoff: 1.7
  sigma_scale: 0.8908987181403393
  truncation: shifted_force
drag:
  implicit: true
  ignore_mass: false
materials:
  "clay":
    density: 2650
    epsilon: 0.2
    damping: 0.5
    viscosity_cap: 25
    mass_follows_water: false
    friction: 0.5
    water:
      max: 1.25
      drying_rate: 0.1
      drying_starts: 0
      drying_scatter: 0
      exposure: 0
      exchange: 0
    bonds:
      set_below: 1.2
      reach: 1.25
      stiffness: 60
      damping: 1
      break_strain: 0.3
      scatter: 0
      strength: 1
      mismatch: 0
      threshold: 0
      hardening: 1
emitters:
  - type: lattice
    material: "clay"
    at: 0
    velocity: [0.5, 0, 0]
    radius: 0.5
    mass: 1
    water: 1.25
    cell: sc
    cells: [3, 2, 2]
    origin: [0, 0, 0.5]
  - type: points
    material: "clay"
    at: 1.2
    radius: 0.5
    mass: 1
    water: 1.25
    points:
      - position: [1.1, 0.4, 2.6]
colliders:
  - type: plane
    point: [0, 0, 0]
    normal: [0, 0, 1]
    stiffness: 60
    damping: 4
    friction: 0.5
    adhesion: 1
    grip_stiffness: 10
forces: []
links: []
rain: []
output:
  fields: [id, position, velocity, radius, water]
  bonds: [pairs]
  precision: single
  observables_every: 50
