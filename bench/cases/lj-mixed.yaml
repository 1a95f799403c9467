# lj-liquid with diameters from 0.8 to 1.2, and a cutoff that follows each pair's size.
silt: 1
time: {dt: 0.005, steps: 100}
domain: {fit: lattice, periodic: [x, y, z]}
pair: {cutoff: 1.7, sigma_scale: 1, truncation: plain}
materials:
  argon: {epsilon: 4}
emitters:
  - {type: lattice, material: argon, cell: fcc, cells: [20, 20, 20], number_density: 0.8442,
     radius: [0.4, 0.6], mass: 1, temperature: 0.7}
