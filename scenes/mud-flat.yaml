# A layer of mud dries in a tray, and cracks into polygons. The cracks come from stress alone. SI units.
silt: 1
seed: 1
time: {duration: 0.38, fps: 24, speed: 0.1}
gravity: [0, 0, -9.81]
materials:
  mud:
    preset: mud
    length_scale: 0.03                   # a few times the depth, since the layer is wide and thin
    adhesion_stress: 450                 # Pa: more grip gives smaller plates
    water: {drying_starts: 0.04}
emitters:
  - {type: box, material: mud, min: [-0.12, -0.1, 0], max: [0.12, 0.1, 0.009], grain_radius: [0.0007, 0.001]}
colliders:
  - {type: box, tray: true, min: [-0.12, -0.1, 0], max: [0.12, 0.1, 0.011], thickness: 0.004}
  - {type: plane, point: [0, 0, -0.004]}  # the table
