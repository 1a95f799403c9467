# Blocks of random sizes land, shrink to half, and stay on the floor as they do. SI units.
silt: 1
seed: 3
time: {duration: 2, fps: 24}
gravity: [0, 0, -9.81]
pieces:
  - name: block
    type: box
    size: [0.24, 0.18, 0.14]
    grain_radius: 0.024
    position: [-0.8, -0.6, 0.25]
    grid: [5, 4, 1]
    spacing: [0.4, 0.4, 0]
    random_scale: [0.6, 1.2]
    random_rotate: true
    scale: {keys: [[0.8, 1], [1.8, 0.5]], interpolation: smooth}
colliders:
  - {type: plane}
