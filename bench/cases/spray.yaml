# The particles of the fountain case, with none born and none dying.
silt: 1
time: {dt: 0.01, steps: 200}
gravity: [0, 0, -9.81]
emitters:
  - {type: lattice, cells: [100, 100, 100], spacing: 0.03, radius: 0.01, mass: 1, temperature: 0.8,
     velocity: [0, 0, 5], airresist: 0.1, targetv: [1, 0, 0]}
