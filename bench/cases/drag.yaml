# A million free particles gliding in a wind, with drag along each of their own axes.
silt: 1
time: {dt: 0.01, steps: 20}
gravity: [0, 0, -9.81]
emitters:
  - {type: lattice, cells: [100, 100, 100], spacing: 1, radius: 0.1, mass: 1, temperature: 4,
     airresist: [0.5, 2], targetv: [3, 0, 0], dragshape: [1, 0.2, 3], orient: [1, 2, 3, 4]}
