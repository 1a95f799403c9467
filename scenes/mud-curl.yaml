# A crust cracks, and its plates curl. As in a puddle, the mud that shrinks most lies on top. SI units.
silt: 1
seed: 2
time: {duration: 0.4, fps: 24, speed: 0.1}
gravity: [0, 0, -9.81]
materials:
  mud: &mud
    preset: mud
    length_scale: 0.04
    adhesion_stress: 650                 # Pa: weak enough for the plates' edges to let go
    water: {max: 1.16, drying_starts: 0.03, drying_rate: 1, exposure: 0.2, exchange: 0}
    bonds: {set_below: 1.15, break_strain: 0.03, hardening: 4}
  fine:
    <<: *mud
    water: {max: 1.36, drying_starts: 0.03, drying_rate: 1, exposure: 0.2, exchange: 0}
    bonds: {set_below: 1.35, break_strain: 0.03, hardening: 4}
emitters:
  - {type: cylinder, material: mud, center: [0, 0, 0.00225], diameter: 0.14, height: 0.0045,
     radius: [0.0008, 0.0012], water: 1.16}
  - {type: cylinder, material: fine, center: [0, 0, 0.007], diameter: 0.14, height: 0.005,
     radius: [0.0008, 0.0012], water: 1.36}
colliders:
  - {type: plane}
