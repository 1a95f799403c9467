# Three lumps of wet mud fall on a floor and on each other, and slump. SI units.
silt: 1
seed: 1
time: {duration: 0.6, fps: 100}          # dt defaults to auto
gravity: [0, 0, -9.81]
materials:
  mud:
    density: 2650                        # kg/m³, of dry sand
    cohesion: {wet: 60, dry: 600}        # Pa: wetter mud is weaker
    damping_ratio: 0.6
    water: {max: 1.25}
emitters:
  - &lump {type: sphere, material: mud, center: [0, 0, 0.04], diameter: 0.05,
           grain_radius: [0.0008, 0.0012], water: [1.2, 1.25]}
  - {<<: *lump, at: 0.15, center: [0.03, 0.01, 0.055], diameter: 0.04}
  - {<<: *lump, at: 0.3, center: [-0.005, 0.02, 0.06], diameter: 0.035, water: [1.1, 1.15]}
colliders:
  - {type: plane, friction: 0.8}         # the floor z = 0
