# A swarm, aligned to its motion, chases three sources that wander by curl noise inside a ball.
silt: 1
seed: 4
time: {duration: 6, fps: 24}
emitters:
  - type: points
    group: lures
    radius: 0.25
    velocity_damping: 1.5
    points: [{position: [1.3, 0, 0]}, {position: [-0.8, 1, 0.5]}, {position: [-0.5, -1.1, -0.6]}]
  - {type: sphere, group: swarm, diameter: 4, rate: 4000, duration: 1, radius: 0.05,
     velocity_damping: [1, 3], speedmin: 0.6, speedmax: 3}
forces:
  - {type: curl_noise, group: lures, amplitude: 4, size: 4, frequency: 0.3, ignore_mass: true}
  - {type: container, group: lures, shape: {type: sphere, diameter: 3.6}, stiffness: 12, ignore_mass: true}
  - {type: attractor, group: swarm, sources: lures, mass: 2.5, softening: 0.4, max_force: 12, ignore_mass: true}
  - {type: curl_noise, group: swarm, amplitude: 2, size: 1.5, frequency: 0.5, ignore_mass: true}
  - {type: align, group: swarm}
