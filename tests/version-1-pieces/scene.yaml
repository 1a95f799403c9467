# The scene as silt ran it, with defaults and overrides resolved.
silt: 1
seed: 0
time:
  dt: 1.2038909756332467e-05
  steps: 60
  frame_every: 60
  speed: 1
integrator: verlet
relax_overlaps: false
gravity: [0, 0, -9.81]
domain:
  min: [0, -9, -9]
  max: [8, 9, 9]
  periodic: [x]
  boundary: open
pair:
  cutoff: 1.7
  sigma_scale: 0.8908987181403393
  truncation: shifted_force
drag:
  implicit: true
  ignore_mass: false
materials:
  "default":
    density: 2650
    viscosity_cap: 25
    mass_follows_water: false
    modulus: 275884649.6237322
    friction: 0.5
emitters: []
colliders:
  - type: plane
    point: [0, 0, 0]
    normal: [0, 0, 1]
forces: []
links: []
pieces:
  - type: box
    name: "big"
    material: "default"
    size: [0.7, 0.7, 0.7]
    grain_radius: 0.06000000000000001
    position: [4, 4, 0.3499]
    velocity: [1, 0, 0]
    active: true
    active_at: 0
    copies: []
    random_rotate: false
  - type: box
    name: "small"
    material: "default"
    size: [0.2, 0.2, 0.2]
    grain_radius: 0.020000000000000004
    position: [2, 4, 1]
    spin: [1, 2, 3]
    active: true
    active_at: 0
    copies: []
    random_rotate: false
  - type: box
    name: "p"
    material: "default"
    size: [1, 1, 1]
    mass: 1
    grain_radius: 0.25
    active: true
    active_at: 0
    copies:
      - position: [0.5, 0, 3]
      - position: [1.5, 0, 3]
      - position: [7.5, 0, 3]
        velocity: [0, 1, 0]
      - position: [0.5, -4, 3]
      - position: [4, -4, 3]
    random_rotate: false
joints: []
constraints:
  - type: glue
    each: []
    connect:
      pieces: ["p"]
      mode: surface_points
      search_radius: 0.75
      max_search_points: 100
      uniform_radius: false
    strength: -1
    half_life: 0.1
    propagation: 1
    propagation_rounds: 1
  - type: hard
    from:
      piece: "p/3"
    to:
      position: [6.5, -4, 3]
    each: []
    holds: position
    condof: 3
  - type: hard
    from:
      piece: "p/4"
    to:
      position: [4, -4, 4]
    each: []
    holds: position
    condof: 3
    rest: 1
    break_force: 20
rain: []
output:
  fields: [id, position, velocity, radius, mass, species, piece]
  bonds: [pairs]
  precision: single
