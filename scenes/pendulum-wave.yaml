# Twenty pendulums swing from 25 to 44 times in 40 s, so they pass through waves and come back into
# line. SI units.
silt: 1
time: {duration: 40, fps: 24}
gravity: [0, 0, -9.81]
emitters:
  # The lengths are g (40 s / 2π n)², less 1.5 % for the width of the swing.
  - {type: pendulums, from: [-0.6, 0, 0.8], to: [0.6, 0, 0.8], count: 20, length: 0.6265, last_length: 0.20225,
     angle: 20, radius: 0.022}
