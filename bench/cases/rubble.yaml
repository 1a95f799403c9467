# 1,000 rocks of 10 glued cells each land on one another. They are timed once about half of
# the glue has broken, and springs have taken over.
silt: 1
seed: 7
time: {duration: 1, steps: 200}
gravity: [0, 0, -9.81]
pieces:
  - {type: box, size: [0.25, 0.25, 0.25], cells: 10, grain_radius: 0.0165, position: [0, 0, 0.125],
     velocity: [0, 0, -3], grid: [20, 25, 2], spacing: [0.27, 0.27, 0.266]}
constraints:
  - {type: glue, strength: 20, next: soft, connect: {search_radius: 0.045}}
  - {type: spring, name: soft, stiffness: 1.0e+4, damping: 20, break_distance: 0.3}
colliders:
  - {type: plane}
