# Clumps of wet mud land on each other, slump, dry and crack. SI units.
silt: 1
seed: 1
time: {duration: 2.25, fps: 24, speed: 0.5}   # played back at half speed; dt defaults to auto
gravity: [0, 0, -9.81]
materials:
  mud: {preset: mud}                     # or slurry, or clay; any key beside it overrides
emitters:
  - type: clump
    material: mud
    drops: 6
    interval: 0.15                       # seconds between them
    diameter: [0.12, 0.15]               # each draws its own from a range
    grain_radius: [0.0026, 0.004]        # smaller grains give more detail, and take longer
    drop_height: [0.2, 0.25]
    spread: 0.17                         # how far to the side they may fall
colliders:
  - {type: plane}                        # the floor z = 0, with the preset's friction and grip
