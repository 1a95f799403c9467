# A ball bursts through a wall of glued Voronoi cells. SI units.
silt: 1
seed: 2
time: {duration: 1.2, fps: 24, speed: 0.5}
gravity: [0, 0, -9.81]
materials:
  brick: {density: 1800, friction: 0.7, restitution: 0.15}
  iron: {density: 7800}
pieces:
  - {name: wall, type: box, material: brick, size: [1.6, 0.16, 1.1], position: [0, 0, 0.55], cells: 90,
     grain_radius: 0.022}
  - {name: footing, type: box, material: brick, size: [1.7, 0.3, 0.1], position: [0, 0, -0.05],
     grain_radius: 0.025, active: false}
  - {name: ball, type: sphere, material: iron, diameter: 0.24, grain_radius: 0.12,   # one smooth grain
     position: [0.1, 0.6, 0.72], velocity: [0, -6, 0.3]}
constraints:
  - {type: glue, strength: 4, propagation_rounds: 2, connect: {pieces: wall footing}}   # N·s
colliders:
  - {type: plane, point: [0, 0, -0.1]}
