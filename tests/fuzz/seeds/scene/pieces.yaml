silt: 1
time: {duration: .06, fps: 50}
integrator: euler
gravity: [0,0,-9.81]
domain: {min: [-.15,-.15,0], max: [.15,.15,.5], periodic: [x, y], boundary: wall}
materials: {mud: {cohesion: 300, damping_ratio: 0.4}, rock: {}}
emitters:
- {type: box, material: mud, min: [.1,-.03,.1], max: [.14,.03,.12], radius: .008, rate: 2000, velocity: [0,0,-1]}
- {type: sphere, material: mud, center: [-.1,0,.12], diameter: .05, radius: .008, at: .02}
pieces:
- {name: w, type: box, material: rock, size: [.08,.08,.06], cells: 3, position: [.12,0,.04], velocity: [1,0,-.5],
   scale: {keys: [[0,1],[.06,.8]]}}
constraints: [{type: glue, strength: .05, connect: {}}]
