# A fountain, whose nozzle sways, in a breeze. Drops die as they reach the pool. SI units.
silt: 1
time: {duration: 3, fps: 24}
gravity: [0, 0, -9.81]
emitters:
  - type: cylinder
    diameter: 0.06
    height: 0.01
    rate: {keys: [[0, 0], [0.5, 20000]], interpolation: smooth}
    translate: {keys: [[0, [0, -0.1, 0]], [1, [0, 0.1, 0]], [2, [0, -0.1, 0]]], interpolation: smooth, loop: true}
    velocity: [0, 0, 5]
    velocity_spread: 1.1
    radius: [0.003, 0.008]
    life: [0.9, 1.5]
forces:
  - {type: wind, velocity: [1, 0, 0], turbulence: 1, size: 1.5, frequency: 1, airresist: 0.0001}
  - {type: kill, region: {type: plane, point: [0, 0, -0.05]}}
