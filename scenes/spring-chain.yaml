# A chain of springs is pinned at one end and shaken at the other, and waves run along it. SI units.
silt: 1
time: {duration: 2, fps: 24, speed: 0.25}
gravity: [0, 0, -9.81]
emitters:
  - {type: chain, from: [-1, 0, 1], to: [1, 0, 1], count: 41, radius: 0.016, mass: 0.01, velocity_damping: 2,
     spring: {stiffness: 150, damping: 0.02, rest: 0.015}, pin: [first]}
links:
  - type: pin
    particles: 40
    translate: {keys: [[0, [0, 0, 0]], [0.08, [0, 0, 0.1]], [0.16, [0, 0, 0]]], interpolation: smooth, loop: true}
