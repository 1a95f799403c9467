# A dense mix with diameters of 10, 3 and 1. Each size fills the room that the larger ones leave.
silt: 1
time: {dt: 0.004, steps: 100}
domain: {min: [0, 0, 0], max: [42, 42, 42], periodic: [x, y, z]}
pair: {cutoff: 1.7, truncation: plain}
materials:
  grain: {epsilon: 4, density: 1.909859317102744}   # a mass of 1 at diameter 1
emitters:
  - {type: lattice, cell: bcc, cells: [2, 2, 2], spacing: 21, radius: 5, temperature: 0.7}
  - {type: box, min: [0, 0, 0], max: [42, 42, 42], radius: 1.5, count: 500, temperature: 0.7}
  - {type: box, min: [0, 0, 0], max: [42, 42, 42], radius: 0.5, temperature: 0.7}
