# One clump lands on a floor. SI units.
silt: 1
time: {duration: 0.6, fps: 1}
gravity: [0, 0, -9.81]
materials:
  mud: {preset: mud}
emitters:
  - {type: clump, diameter: 0.15, drop_height: 0.075}
colliders:
  - {type: plane}
