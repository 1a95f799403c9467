# The slump test: a cylinder of wet mud is let go, and spreads under its own weight. SI units.
silt: 1
seed: 1
time: {duration: 1, fps: 24, speed: 0.25}
gravity: [0, 0, -9.81]
materials:
  mud:
    cohesion: 400                        # Pa: docs/validation.md relates this to the yield stress
    damping_ratio: 0.4
    viscous_rate: 15                     # per second: it creeps, and does not splash
    water: {max: 1.25}
emitters:
  - {type: cylinder, material: mud, center: [0, 0, 0.05], diameter: 0.1, height: 0.1,
     grain_radius: [0.0015, 0.0022], water: 1.25}
colliders:
  - {type: plane, friction: 0}            # as the theory of the test assumes
