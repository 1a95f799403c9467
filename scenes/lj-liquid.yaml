# The textbook Lennard-Jones liquid, in reduced units: 32,000 particles melt from an fcc crystal.
silt: 1
time: {dt: 0.005, steps: 100, frame_every: 50}
domain: {fit: lattice, periodic: [x, y, z]}
pair: {cutoff: 2.5, sigma_scale: 1, truncation: plain}
materials:
  argon: {epsilon: 4}                    # silt's potential has no factor 4, so this is the usual ε = 1
emitters:
  - {type: lattice, material: argon, cell: fcc, cells: [20, 20, 20], number_density: 0.8442,
     radius: 0.5, mass: 1, temperature: 1.44}
