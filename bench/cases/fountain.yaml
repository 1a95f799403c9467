# A million particles in flight, of which 1 % die and are replaced at each step.
silt: 1
time: {dt: 0.01, steps: 200}
gravity: [0, 0, -9.81]
emitters:
  - {type: sphere, diameter: 1, radius: 0.01, mass: 1, rate: 1000000, life: [0.5, 1.5],
     velocity: [0, 0, 5], velocity_spread: 2, airresist: 0.1, targetv: [1, 0, 0]}
